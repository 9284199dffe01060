// The buttons under a scale field fill it in.
"use strict";

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-scale]")) return;
  const input = target.closest(".field").querySelector("input");
  input.value = target.dataset.scale;
  input.dispatchEvent(new Event("change", { bubbles: true }));
});

document.addEventListener("change", ({ target }) => {
  for (const button of target.closest(".field")?.querySelectorAll("[data-scale]") ?? []) {
    button.ariaPressed = button.dataset.scale === target.value;
  }
});
