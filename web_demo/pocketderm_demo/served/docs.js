// The API's docs page, drawn from its OpenAPI description.

import { byId, element } from "./dom.js";

const { paths, components } = await (await fetch("openapi.json")).json();
const list = (pairs) =>
  element("ul", ...pairs.map(([name, text]) => element("li", element("code", name), " ", text ?? "")));

byId("example").textContent = `curl -F photo=@arm.jpg ${location.origin}/v1/predict`;
for (const [path, methods] of Object.entries(paths)) {
  for (const [method, { description, parameters = [], responses }] of Object.entries(methods)) {
    const { 200: success, ...failures } = responses;
    const schema = components.schemas[success.content["application/json"].schema.$ref.split("/").pop()];
    byId("api").append(
      element("h2", `${method.toUpperCase()} ${path}`),
      element("p", description),
      list(parameters.map((parameter) => [`?${parameter.name}=true`, parameter.description])),
      element("p", "The answer has these fields:"),
      list(Object.entries(schema.properties).map(([name, field]) => [name, field.description])),
      element("p", Object.keys(failures).length ? "It can fail with:" : ""),
      list(Object.entries(failures).map(([code, failure]) => [code, failure.description])),
    );
  }
}
