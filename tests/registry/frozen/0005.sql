-- A registry of schema 0005: that of 0004, with a tag and a note. Never edit it.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE aliases (
	name VARCHAR NOT NULL,
	lang VARCHAR NOT NULL,
	checkpoint VARCHAR NOT NULL,
	moved DOUBLE NOT NULL,
	CONSTRAINT pk_aliases PRIMARY KEY (name, lang),
	CONSTRAINT fk_aliases_checkpoint FOREIGN KEY(checkpoint) REFERENCES checkpoints (id)
);
INSERT INTO "aliases" VALUES('production','en','e62bb422-cycle-2-tune',1798225000.0);
CREATE TABLE benchmarks (
	id INTEGER NOT NULL,
	corpus VARCHAR NOT NULL,
	metric VARCHAR NOT NULL,
	signature VARCHAR NOT NULL,
	CONSTRAINT pk_benchmarks PRIMARY KEY (id),
	CONSTRAINT uq_benchmarks_corpus UNIQUE (corpus, signature),
	CONSTRAINT fk_benchmarks_corpus FOREIGN KEY(corpus) REFERENCES corpora (fingerprint)
);
INSERT INTO "benchmarks" VALUES(1,'e8607139c45af943','m2','m2|beta:0.5|unchanged:2|edits:english|tok:english');
CREATE TABLE checkpoints (
	id VARCHAR NOT NULL,
	path VARCHAR NOT NULL,
	digest VARCHAR NOT NULL,
	lang VARCHAR NOT NULL,
	model VARCHAR NOT NULL,
	run VARCHAR,
	parent VARCHAR,
	created DOUBLE NOT NULL, removed DOUBLE,
	CONSTRAINT pk_checkpoints PRIMARY KEY (id)
);
INSERT INTO "checkpoints" VALUES('e62bb422-tune','runs/e62bb422/tune','2a8385c3699714acda160d00e37cc8589f20287aa10f1e6869eeba87144dda25','en','dictionary','e62bb422',NULL,1.79819554047084641454e+09,1798225001.0);
INSERT INTO "checkpoints" VALUES('e62bb422-cycle-1-tune','runs/e62bb422/cycle-1/tune','b5b85c13340ba9a0427b97cdffcc2ae68927514af1e55ed8f90beb918dca620d','en','dictionary','e62bb422','e62bb422-tune',1.79819554050041079517e+09,NULL);
INSERT INTO "checkpoints" VALUES('e62bb422-cycle-2-tune','runs/e62bb422/cycle-2/tune','288d940a1c1d782433c406bfc1a928b6e09b97ef33ef4af810c6b35ff38e0339','en','dictionary','e62bb422','e62bb422-cycle-1-tune',1.79819554052426838872e+09,NULL);
INSERT INTO "checkpoints" VALUES('5b1f07c2-ensemble','imports/5b1f07c2-ensemble','0000000000000000000000000000000000000000000000000000000000000000','en','ensemble',NULL,'e62bb422-cycle-2-tune',1798225100.0,NULL);
CREATE TABLE corpora (
	fingerprint VARCHAR NOT NULL,
	name VARCHAR NOT NULL,
	licence VARCHAR NOT NULL,
	sentences INTEGER NOT NULL,
	CONSTRAINT pk_corpora PRIMARY KEY (fingerprint)
);
INSERT INTO "corpora" VALUES('226ab8521b0e69e6','pairs.tsv','unknown',3);
INSERT INTO "corpora" VALUES('9c15c42be9a49cd6','tune.tsv','unknown',1);
INSERT INTO "corpora" VALUES('e8607139c45af943','dev.tsv','unknown',4);
CREATE TABLE cycles (
	run VARCHAR NOT NULL,
	cycle INTEGER NOT NULL,
	phase VARCHAR NOT NULL,
	failures INTEGER,
	trained_on INTEGER,
	value DOUBLE NOT NULL,
	checkpoint VARCHAR NOT NULL,
	CONSTRAINT pk_cycles PRIMARY KEY (run, cycle),
	CONSTRAINT fk_cycles_run FOREIGN KEY(run) REFERENCES runs (id),
	CONSTRAINT fk_cycles_checkpoint FOREIGN KEY(checkpoint) REFERENCES checkpoints (id)
);
INSERT INTO "cycles" VALUES('e62bb422',0,'base',NULL,NULL,7.14285714285714301574e-01,'e62bb422-tune');
INSERT INTO "cycles" VALUES('e62bb422',1,'augment',2,2,9.0909090909090906063e-01,'e62bb422-cycle-1-tune');
INSERT INTO "cycles" VALUES('e62bb422',2,'augment',1,1,1.0,'e62bb422-cycle-2-tune');
CREATE TABLE evaluations (
	id INTEGER NOT NULL,
	checkpoint VARCHAR NOT NULL,
	benchmark INTEGER NOT NULL,
	role VARCHAR NOT NULL,
	decoding VARCHAR NOT NULL,
	value DOUBLE NOT NULL,
	created DOUBLE NOT NULL,
	score JSON NOT NULL,
	CONSTRAINT pk_evaluations PRIMARY KEY (id),
	CONSTRAINT uq_evaluations_checkpoint UNIQUE (checkpoint, benchmark, role, decoding),
	CONSTRAINT fk_evaluations_checkpoint FOREIGN KEY(checkpoint) REFERENCES checkpoints (id),
	CONSTRAINT fk_evaluations_benchmark FOREIGN KEY(benchmark) REFERENCES benchmarks (id)
);
INSERT INTO "evaluations" VALUES(1,'e62bb422-tune',1,'dev','{"engine": "auto", "threshold": 0.4}',7.14285714285714301574e-01,1.79819554047777771946e+09,'{"metric": "m2", "value": 0.7142857142857143, "precision": 1.0, "recall": 0.3333333333333333, "tp": 1, "fp": 0, "fn": 2, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}');
INSERT INTO "evaluations" VALUES(2,'e62bb422-cycle-1-tune',1,'dev','{"engine": "auto", "threshold": 0.4}',9.0909090909090906063e-01,1.79819554050425386426e+09,'{"metric": "m2", "value": 0.9090909090909091, "precision": 1.0, "recall": 0.6666666666666666, "tp": 2, "fp": 0, "fn": 1, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}');
INSERT INTO "evaluations" VALUES(3,'e62bb422-cycle-2-tune',1,'dev','{"engine": "auto", "threshold": 0.4}',1.0,1.79819554052828049664e+09,'{"metric": "m2", "value": 1.0, "precision": 1.0, "recall": 1.0, "tp": 3, "fp": 0, "fn": 0, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}');
CREATE TABLE notes (
	subject VARCHAR NOT NULL,
	note VARCHAR NOT NULL,
	CONSTRAINT pk_notes PRIMARY KEY (subject)
);
INSERT INTO "notes" VALUES('e62bb422-cycle-2-tune','The result in table 2.');
CREATE TABLE other_parents (
	checkpoint VARCHAR NOT NULL,
	position INTEGER NOT NULL,
	parent VARCHAR NOT NULL,
	CONSTRAINT pk_other_parents PRIMARY KEY (checkpoint, position),
	CONSTRAINT fk_other_parents_checkpoint FOREIGN KEY(checkpoint) REFERENCES checkpoints (id)
);
INSERT INTO "other_parents" VALUES('5b1f07c2-ensemble',0,'e62bb422-cycle-1-tune');
CREATE TABLE runs (
	id VARCHAR NOT NULL,
	status VARCHAR NOT NULL,
	lang VARCHAR NOT NULL,
	model VARCHAR NOT NULL,
	method VARCHAR NOT NULL,
	settings JSON NOT NULL,
	fingerprints JSON NOT NULL,
	result JSON,
	error VARCHAR,
	created DOUBLE NOT NULL,
	seconds DOUBLE NOT NULL,
	owner VARCHAR,
	heartbeat DOUBLE,
	CONSTRAINT pk_runs PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES('e62bb422','finished','en','dictionary','csa','{"lang": "en", "method": "csa", "model": "dictionary", "train": ["/corpora/pairs.tsv"], "tune": "/corpora/tune.tsv", "dev": "/corpora/dev.tsv", "text": [], "seed": 0, "metric": "m2", "noise": {"pairs": 20000}, "plan": {}, "dictionary": {"knows": {}, "learns": 1, "never": []}, "csa": {"variant": "self", "cycles": 2, "augment_cycles": 2, "window": 2, "patience": 2, "intersect_by": "pair", "tune_size": 3000, "base_share": 0.7, "planned_cycles": 3}}','{"0:pairs.tsv": "226ab8521b0e69e6", "1:tune.tsv": "9c15c42be9a49cd6", "2:dev.tsv": "e8607139c45af943"}','{"lang": "en", "checkpoint": "e62bb422-cycle-2-tune", "dev": {"metric": "m2", "value": 1.0, "precision": 1.0, "recall": 1.0, "tp": 3, "fp": 0, "fn": 0, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}, "cycles": [{"cycle": 0, "phase": "base", "failures": null, "trained_on": null, "value": 0.7142857142857143, "checkpoint": "e62bb422-tune"}, {"cycle": 1, "phase": "augment", "failures": 2, "trained_on": 2, "value": 0.9090909090909091, "checkpoint": "e62bb422-cycle-1-tune"}, {"cycle": 2, "phase": "augment", "failures": 1, "trained_on": 1, "value": 1.0, "checkpoint": "e62bb422-cycle-2-tune"}], "remark": "Stopped at the limit of 2 cycle(s). Cycle 2 is best, 28.57 above the base.", "samples": [["She go home.", "She goes home."], ["Two tree fell.", "Two trees fell."], ["We meet in Monday.", "We meet on Monday."]]}',NULL,1.79819554044655299188e+09,1.08239920500000152969e+00,NULL,1.7981955405370001793e+09);
CREATE TABLE stages (
	run VARCHAR NOT NULL,
	name VARCHAR NOT NULL,
	result JSON NOT NULL,
	created DOUBLE NOT NULL,
	CONSTRAINT pk_stages PRIMARY KEY (run, name),
	CONSTRAINT fk_stages_run FOREIGN KEY(run) REFERENCES runs (id)
);
INSERT INTO "stages" VALUES('e62bb422','train','{"steps": 1, "horizon": 1, "temporary": true}',1.79819554045801901815e+09);
INSERT INTO "stages" VALUES('e62bb422','tune','{"steps": 1, "horizon": 1, "temporary": false, "score": {"metric": "m2", "value": 0.7142857142857143, "precision": 1.0, "recall": 0.3333333333333333, "tp": 1, "fp": 0, "fn": 2, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}, "scoring_seconds": 0.0034696610000537476}',1.79819554046710753441e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-1/affordable','{"value": 1}',1.79819554048239278794e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-1/predict','{"sentences": 3}',1.79819554048742604257e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-1/fit','{"steps": 1, "horizon": 1, "temporary": true}',1.79819554049208140374e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-1/tune','{"steps": 1, "horizon": 1, "temporary": false, "score": {"metric": "m2", "value": 0.9090909090909091, "precision": 1.0, "recall": 0.6666666666666666, "tp": 2, "fp": 0, "fn": 1, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}, "scoring_seconds": 0.0017649920000621933}',1.79819554049834537511e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-2/affordable','{"value": 1}',1.79819554050767111772e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-2/predict','{"sentences": 3}',1.79819554051122069363e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-2/fit','{"steps": 1, "horizon": 1, "temporary": true}',1.79819554051554512975e+09);
INSERT INTO "stages" VALUES('e62bb422','cycle-2/tune','{"steps": 1, "horizon": 1, "temporary": false, "score": {"metric": "m2", "value": 1.0, "precision": 1.0, "recall": 1.0, "tp": 3, "fp": 0, "fn": 0, "signature": "m2|beta:0.5|unchanged:2|edits:english|tok:english"}, "scoring_seconds": 0.0020843519996560644}',1.79819554052217984206e+09);
CREATE TABLE standings (
	benchmark INTEGER NOT NULL,
	lang VARCHAR NOT NULL,
	model VARCHAR NOT NULL,
	leader INTEGER NOT NULL,
	last_dev INTEGER NOT NULL,
	last INTEGER NOT NULL, promoted INTEGER DEFAULT '0' NOT NULL,
	CONSTRAINT pk_standings PRIMARY KEY (benchmark, lang, model),
	CONSTRAINT fk_standings_benchmark FOREIGN KEY(benchmark) REFERENCES benchmarks (id),
	CONSTRAINT fk_standings_leader FOREIGN KEY(leader) REFERENCES evaluations (id)
);
INSERT INTO "standings" VALUES(1,'en','dictionary',3,3,3,3);
CREATE TABLE tags (
	subject VARCHAR NOT NULL,
	tag VARCHAR NOT NULL,
	CONSTRAINT pk_tags PRIMARY KEY (subject, tag)
);
INSERT INTO "tags" VALUES('e62bb422','paper');
CREATE TABLE trained_on (
	checkpoint VARCHAR NOT NULL,
	corpus VARCHAR NOT NULL,
	CONSTRAINT pk_trained_on PRIMARY KEY (checkpoint, corpus),
	CONSTRAINT fk_trained_on_checkpoint FOREIGN KEY(checkpoint) REFERENCES checkpoints (id),
	CONSTRAINT fk_trained_on_corpus FOREIGN KEY(corpus) REFERENCES corpora (fingerprint)
);
INSERT INTO "trained_on" VALUES('e62bb422-tune','226ab8521b0e69e6');
INSERT INTO "trained_on" VALUES('e62bb422-tune','9c15c42be9a49cd6');
INSERT INTO "trained_on" VALUES('e62bb422-cycle-1-tune','226ab8521b0e69e6');
INSERT INTO "trained_on" VALUES('e62bb422-cycle-1-tune','9c15c42be9a49cd6');
INSERT INTO "trained_on" VALUES('e62bb422-cycle-2-tune','226ab8521b0e69e6');
INSERT INTO "trained_on" VALUES('e62bb422-cycle-2-tune','9c15c42be9a49cd6');
CREATE INDEX ix_checkpoints_run ON checkpoints (run);
CREATE INDEX ix_evaluations_benchmark ON evaluations (benchmark, value);
CREATE INDEX ix_checkpoints_parent ON checkpoints (parent);
CREATE INDEX ix_standings_lang ON standings (lang, promoted, last_dev, last);
CREATE INDEX ix_other_parents_parent ON other_parents (parent);
COMMIT;
