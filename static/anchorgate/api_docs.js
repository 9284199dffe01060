const domNode = document.getElementById("api");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  tagsSorter: "alpha",
  validatorUrl: null,
});
