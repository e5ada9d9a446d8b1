// Conveniences only: every page works without this file.

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
document.cookie = `seconded_zone=${encodeURIComponent(timeZone)}; path=/; max-age=31536000; samesite=lax`;
for (const option of document.querySelectorAll("[data-guess-zone] [name=time_zone] option")) {
  if (option.value === timeZone) option.selected = true;
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent.trim());
    button.textContent = button.dataset.copied;
  });
}

// Back may bring typed text back if it also brings back what that was typed over. It restores only changed text fields.
for (const shown of document.querySelectorAll("[name=shown]")) {
  const texts = shown.form.querySelectorAll(".field > :is(textarea, [type=text])[autocomplete=off]");
  if (texts.length) Object.assign(shown, { hidden: true, type: "text", value: `${shown.value} ` });
  for (const text of texts) text.removeAttribute("autocomplete");
}

document.querySelector("form[data-submit-on-load]")?.requestSubmit();

document.addEventListener("change", ({ target }) => {
  if (!target.matches("[data-tick-all]")) return;
  for (const box of document.querySelectorAll("[data-row] input[type=checkbox]:enabled")) box.checked = target.checked;
});

document.addEventListener("click", ({ target }) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && !menu.contains(target)) menu.open = false;

  const preset = target.closest("[data-signoffs]");
  if (!preset) return;
  const fields = preset.form.elements;
  fields.signoffs.value = preset.dataset.signoffs;
  fields.contributors_count.checked = "contributorsCount" in preset.dataset;
});

// j and k move between rows. Any other key goes to the control that has it, in the row first and then on the page.
document.addEventListener("keydown", (event) => {
  const menu = document.querySelector(".menu[open]");
  if (menu && event.key === "Escape") {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
  const isTyping = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;

  const rows = [...document.querySelectorAll("[data-row]")];
  const row = event.target.closest("[data-row]");
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    rows[Math.max(rows.indexOf(row) + step, 0)]?.focus();
    return;
  }
  const key = event.key === "Enter" && event.target === row ? "o" : event.key;
  const selector = `[data-key="${CSS.escape(key)}"]`;
  const onPage = [...document.querySelectorAll(selector)].find((each) => !each.closest("[data-row]"));
  const control = row?.querySelector(selector) ?? onPage;
  if (!control) return;
  event.preventDefault();
  // A key never signs by itself: it only takes you to the button.
  if ("focusOnly" in control.dataset) control.focus();
  else control.click();
});
