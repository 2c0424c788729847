site_name: gecp
site_description: Train, score, track and serve grammatical error correctors
strict: true
# Links name the HTML files, so the built manual also works without a server.
use_directory_urls: false

exclude_docs: |
  /*.py
  __pycache__/
  *.egg-info/

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # The pages load nothing from other hosts.
  features:
    - content.code.copy
    - navigation.footer
    - navigation.sections

markdown_extensions:
  - admonition
  - pymdownx.highlight
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
      toc_depth: 3

extra_css:
  - style.css

plugins:
  - search
  - gen-files:
      scripts: [docs/generate.py]
  - mkdocstrings:
      handlers:
        python:
          paths: [core, registry, plugins, languages]
          options:
            docstring_style: google
            extensions: [docs/doctest_examples.py]
            filters: public
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false

nav:
  - Overview: index.md
  - Start:
      - start/install.md
      - Tutorial: start/tutorial.md
      - From a messy file to a table: start/builder.md
  - How-to:
      - how-to/correct.md
      - how-to/serve.md
      - how-to/engines.md
      - how-to/hand-over.md
      - how-to/python.md
      - how-to/clean.md
      - how-to/train.md
      - how-to/csa.md
      - how-to/synthetic.md
      - how-to/scaling.md
      - how-to/import.md
      - how-to/ensembles.md
      - how-to/distil.md
      - how-to/bifi.md
      - how-to/llm.md
      - how-to/score.md
      - how-to/attacks.md
      - how-to/studies.md
      - how-to/registry.md
      - how-to/plugins.md
      - how-to/language.md
      - how-to/neural-model.md
  - Reference:
      - reference/cli.md
      - reference/settings.md
      - Python API:
          - Overview: reference/api.md
          - reference/api/gecp.md
          - reference/api/gecp_registry.md
          - reference/api/gecp_csa.md
          - reference/api/gecp_ensemble.md
          - reference/api/gecp.plugin.md
          - reference/api/gecp.plugin.attacks.md
          - reference/api/gecp.plugin.commands.md
          - reference/api/gecp.plugin.documents.md
          - reference/api/gecp.plugin.metrics.md
          - reference/api/gecp.plugin.runs.md
          - reference/api/gecp.plugin.text.md
          - reference/api/gecp.testing.md
          - reference/api/gecp_engine.md
          - reference/api/gecp_engine.decoding.md
          - reference/api/gecp_engine.graphs.md
          - reference/api/gecp_torch.md
          - reference/api/gecp_torch.encoder_decoder.md
      - reference/data.md
      - reference/metrics.md
      - reference/files.md
      - reference/plugin-interfaces.md
      - reference/neural-kit.md
      - reference/results.md
      - reference/speed.md
  - Design:
      - architecture.md
      - design/models.md
      - design/baselines.md
      - design/safeguards.md
      - design/papers.md
