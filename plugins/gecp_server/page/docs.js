// The OpenAPI schema as a page.

import { element, table } from "./dom.js";

const schema = await (await fetch("openapi.json")).json();

function typeOf(own) {
  if (own.$ref) return own.$ref.split("/").at(-1);
  if (own.anyOf) return own.anyOf.map(typeOf).join(" or ");
  if (own.enum) return own.enum.join(", ");
  return own.type === "array" ? `list of ${typeOf(own.items)}` : own.type ?? "object";
}

const fields = (properties) => element("div", { class: "scroll" }, table(["name", "type", "default", "meaning"],
  properties.map(([name, own]) => [element("code", {}, name), typeOf(own), JSON.stringify(own.default), own.description])));

function route(path, method, own) {
  const [kind, body] = Object.entries(own.requestBody?.content ?? {})[0] ?? [];
  const given = [...(own.parameters ?? []).map((p) => [p.name, p.schema]), ...Object.entries(body?.schema.properties ?? {})];
  const answer = own.responses["200"].content?.["application/json"]?.schema;
  return element("section", {},
    element("h2", {}, element("code", {}, `${method.toUpperCase()} ${path}`)),
    element("p", {}, own.description, body && ` Takes ${body.schema.$ref ? typeOf(body.schema) : kind}.`,
      (answer?.$ref || answer?.items?.$ref) && ` Gives ${typeOf(answer)}.`),
    given.length > 0 && fields(given));
}

document.querySelector("main").append(
  ...Object.entries(schema.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, own]) => route(path, method, own))),
  ...Object.entries(schema.components.schemas).map(([name, own]) =>
    element("section", {}, element("h2", {}, name), fields(Object.entries(own.properties)))));
