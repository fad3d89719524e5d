// Adds a copy button to each command.
"use strict";

async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent.trimEnd());
    return true;
  } catch {
    // Plain http has no navigator.clipboard. If this way fails too, the command stays selected.
    // The last newline is left out, so that pasting does not run the command.
    getSelection().setBaseAndExtent(code.firstChild, 0, code.firstChild, code.textContent.trimEnd().length);
    const copied = document.execCommand("copy");
    if (copied) getSelection().removeAllRanges();
    return copied;
  }
}

function addCopyButton(code) {
  const button = document.createElement("button");
  let reset;
  button.type = "button";
  button.className = "copy";
  button.textContent = "Copy";
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    button.textContent = (await copy(code)) ? "Copied" : "Press Ctrl+C";
    clearTimeout(reset);
    reset = setTimeout(() => (button.textContent = "Copy"), 2500);
  });
  code.after(button);
}

function addCopyButtons() {
  document.querySelectorAll("pre > code.language-sh:only-child").forEach(addCopyButton);
}

addCopyButtons();
document.addEventListener("refreshed", addCopyButtons);
