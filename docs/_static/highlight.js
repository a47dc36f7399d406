// Sphinx wraps search matches in <span>, which breaks MathML layout and throws inside an SVG <title>.
for (const element of document.querySelectorAll("math *, svg *, script")) element.classList.add("nohighlight");
