// Saves the chart above a pressed button, in the browser. The file is dark on white in any theme.
window.svmeaSaveChart ??= async (event) => {
  const button = event.target.closest(".svmea-save button");
  if (!button) return;
  const above = button.closest("[data-testid=stElementContainer]").previousElementSibling;
  const chart = above.querySelector(".js-plotly-plot");
  if (!chart) return;
  const paper = { template: {}, paper_bgcolor: "white", plot_bgcolor: "white", font: { color: "#1b2430" } };
  await Plotly.downloadImage(
    { data: chart.data, layout: { ...chart.layout, ...paper } },
    {
      format: button.value,
      filename: button.parentElement.dataset.name,
      width: chart.clientWidth,
      height: chart.clientHeight,
      scale: button.value === "png" ? 3 : 1,
    },
  );
};
document.addEventListener("click", window.svmeaSaveChart);
