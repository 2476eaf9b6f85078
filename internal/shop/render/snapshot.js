// Gives the document as HTML, or "" if it is too long. What style sheets hide or
// strike out is written onto the elements, where a reader of HTML can see it.
(limit) => {
  const root = document.documentElement;
  if (root.outerHTML.length > limit) return "";
  const hidden = [], struck = [];
  for (const element of document.querySelectorAll("body :not(script, style, meta, link, template, input, option)")) {
    const style = getComputedStyle(element);
    if (style.display === "none") hidden.push(element);
    else if (style.textDecorationLine.includes("line-through")) struck.push(element);
  }
  for (const element of hidden) element.style?.setProperty("display", "none");
  for (const element of struck) element.style?.setProperty("text-decoration", "line-through");
  for (const element of document.querySelectorAll("noscript")) element.remove();
  return "<!doctype html>" + root.outerHTML.toWellFormed();
}
