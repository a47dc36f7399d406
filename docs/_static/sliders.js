// Both widgets draw the inverse transform: mean + Σ score × component.
function reconstructRow({ mean, components }, scores) {
  return mean.map((offset, j) => scores.reduce((sum, z, i) => sum + z * components[i][j], offset));
}

function drawImage(canvas, pixels, maxIntensity) {
  canvas.width = canvas.height = Math.sqrt(pixels.length);
  const image = new ImageData(canvas.width, canvas.height);
  pixels.forEach((intensity, i) => (image.data[4 * i + 3] = (255 * intensity) / maxIntensity));
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// A renderer takes the sliders' values, redraws the widget and returns the sliders' labels.
function createDigitsRenderer(widget, data) {
  const maxIntensity = Math.max(...data.images.flat());
  const canvasPairs = widget.querySelectorAll(".images > div");
  canvasPairs.forEach((pair, i) => drawImage(pair.firstChild, data.images[i], maxIntensity));
  return ([k]) => {
    canvasPairs.forEach((pair, i) => {
      drawImage(pair.lastChild, reconstructRow(data, data.scores[i].slice(0, k)), maxIntensity);
    });
    return [`${k}, keeping ${(100 * data.cumulativeRatios[k]).toFixed(1)}%`];
  };
}

function createFacesRenderer(widget, data) {
  // A polyline of one landmark has zero length, and its round line cap renders as a dot.
  const formatPath = (row) =>
    data.outline
      .map((polyline) => "M" + [polyline[0], ...polyline].map((i) => row.slice(2 * i, 2 * i + 2)).join("L"))
      .join("");
  const meanPath = widget.querySelector(".mean");
  meanPath.setAttribute("d", formatPath(data.mean));
  const { x, y, width, height } = meanPath.getBBox();
  const viewBox = [x - 0.25 * width, y - 0.2 * height, 1.5 * width, 1.5 * height];
  widget.querySelector("svg").setAttribute("viewBox", viewBox);
  return (scores) => {
    widget.querySelector(".face").setAttribute("d", formatPath(reconstructRow(data, scores)));
    return scores.map((z) => `${z.toFixed(2).replace("-", "−")} sd`);
  };
}

for (const widget of document.querySelectorAll(".sliders")) {
  const data = JSON.parse(widget.querySelector("script").textContent);
  const createRenderer = widget.matches(".digits") ? createDigitsRenderer : createFacesRenderer;
  const renderValues = createRenderer(widget, data);
  const inputs = [...widget.querySelectorAll("input")];
  const updateWidget = () =>
    renderValues(inputs.map((input) => input.valueAsNumber)).forEach((label, i) => {
      inputs[i].nextSibling.textContent = label;
      inputs[i].setAttribute("aria-valuetext", label);
    });
  widget.addEventListener("input", updateWidget);
  // The reset event fires before the form restores its default values.
  widget.addEventListener("reset", () => setTimeout(updateWidget));
  for (const button of widget.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      inputs[0].stepUp(Number(button.dataset.step));
      updateWidget();
    });
  }
  // After Back, browsers restore the inputs' values without an input event.
  addEventListener("pageshow", () => setTimeout(updateWidget));
  updateWidget();
}
