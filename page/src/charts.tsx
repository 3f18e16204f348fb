// The charts that move with each answer. Shape tells the baseline apart, not colour alone.

import { signal } from "@preact/signals";
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import type { Backdrop, RateChart, Why } from "./messages";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Legend,
);
Chart.defaults.plugins.legend.display = false;
Chart.defaults.font = { ...Chart.defaults.font, family: "system-ui, sans-serif", size: 13 };
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.animation = false;
Chart.defaults.events = [];

const darkness = matchMedia("(prefers-color-scheme: dark)");
const isDark = signal(darkness.matches);
darkness.addEventListener("change", () => {
  isDark.value = darkness.matches;
});

/** From the style sheet. Reading the signal draws a chart anew when the scheme changes. */
function colours() {
  const style = getComputedStyle(document.documentElement);
  const named = (name: string) => style.getPropertyValue(`--${name}`).trim();
  Chart.defaults.color = named("quiet");
  const seats = isDark.value
    ? ["#56b4e9", "#f5a25d", "#3fd0a4", "#e39cc4", "#f0e442", "#fff"]
    : ["#0072b2", "#d55e00", "#008a65", "#b0508a", "#8a6d00", "#000"];
  return {
    BLUE: named("blue"),
    PALE: named("bar"),
    INK: named("ink"),
    ORANGE: named("orange"),
    GRID: named("line"),
    CARD: named("card"),
    seats,
  };
}

const DASHES = [[], [7, 3], [2, 2], [9, 3, 2, 3]];

/** A canvas does not wrap text. */
function wrapped(text: string): string[] {
  return text.match(/\S.{0,17}(?=\s|$)|\S{18}/g) ?? [text];
}

const PERCENT = { maxTicksLimit: 6, callback: (share: number | string) => `${+(Number(share) * 100).toFixed(3)}%` };
type Config = ChartConfiguration<"bar" | "line", unknown[]>;
type DrawingProps = { title: string; legend: string; told: string; config: Config; rows?: number };

function Drawing({ title, legend, told, config, rows = 0 }: DrawingProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart<"bar" | "line", unknown[]> | null>(null);
  useEffect(() => () => chart.current?.destroy(), []);
  useEffect(() => {
    if (chart.current) Object.assign(chart.current, { data: config.data, options: config.options }).update();
    else if (canvas.current) chart.current = new Chart(canvas.current, config);
  }, [config]);
  return (
    <figure>
      <h3>{title}</h3>
      <div class="chart" style={{ height: `${Math.max(200, 26 * rows + 50)}px` }}>
        <canvas ref={canvas} role="img" aria-label={told} />
      </div>
      <figcaption class="small">{legend}</figcaption>
    </figure>
  );
}

type Curve = Backdrop["lengths"];

export function Lengths({ title, curve, backdrop }: { title: string; curve: Curve; backdrop?: Backdrop | null }) {
  const { BLUE, PALE, ORANGE, GRID } = colours();
  const points = (pairs: Curve) => pairs.map(([x, y]) => ({ x, y }));
  const line = { pointRadius: curve.length < 3 ? 4 : 0, borderWidth: 2, stepped: "middle" } as const;
  const config: Config = {
    type: "line",
    data: {
      datasets: [
        { ...line, data: points(backdrop?.lengths ?? []), borderColor: ORANGE, borderDash: [5, 3], stepped: false },
        { ...line, data: points(curve), borderColor: BLUE, backgroundColor: PALE, fill: "origin" },
      ],
    },
    options: {
      scales: {
        x: {
          type: "linear",
          title: { display: true, text: "Length in turns" },
          grid: { display: false },
          ticks: { precision: 0 },
        },
        y: { beginAtZero: true, ticks: PERCENT, grid: { color: GRID } },
      },
    },
  };
  const legend = `The share of games that end at each turn, averaged over neighbouring turns.${backdrop ? " The dashed line is the baseline." : ""}`;
  return <Drawing title={title} legend={legend} told={title} config={config} />;
}

export function Rates({ chart, backdrop }: { chart: RateChart; backdrop?: Backdrop | null }) {
  const { rates, fair_share: fair } = chart;
  const { BLUE, PALE, INK, ORANGE, GRID, CARD } = colours();
  const labels = rates.map((rate) =>
    wrapped(rate.name).map((line, at, all) => (at === all.length - 1 ? `${line}  ${rate.told}` : line)),
  );
  const marks = { type: "line", indexAxis: "y", showLine: false } as const;
  const config: Config = {
    type: "bar",
    data: {
      labels,
      datasets: [
        {
          ...marks,
          data: rates.map((rate) => backdrop?.rates[rate.name] ?? null),
          pointStyle: "rectRot",
          pointRadius: 6,
          backgroundColor: ORANGE,
          borderColor: CARD,
        },
        {
          ...marks,
          data: rates.map(() => fair),
          showLine: true,
          pointRadius: 0,
          borderColor: INK,
          borderWidth: 1,
          borderDash: [3, 3],
        },
        {
          data: rates.map((rate) => [rate.low, rate.high]),
          grouped: false,
          barThickness: 4,
          minBarLength: 2,
          backgroundColor: INK,
        },
        {
          data: rates.map((rate) => rate.value),
          grouped: false,
          maxBarThickness: 28,
          backgroundColor: PALE,
          borderColor: BLUE,
          borderWidth: 1,
        },
      ],
    },
    options: {
      indexAxis: "y",
      scales: {
        x: {
          beginAtZero: true,
          ticks: PERCENT,
          grid: { color: GRID },
          title: { display: true, text: "Share of games won" },
        },
        y: { grid: { display: false }, ticks: { autoSkip: false } },
      },
    },
  };
  const legend = [
    "The true share lies within the short mark at a bar's end (95% interval).",
    fair !== null && "The dotted line is a fair share.",
    backdrop && "Diamonds are the baseline.",
  ];
  const told = rates.map((rate) => `${rate.name} wins ${rate.told}`).join(", ");
  return (
    <Drawing
      title={chart.title}
      legend={legend.filter(Boolean).join(" ")}
      told={told}
      config={config}
      rows={rates.length * Math.max(...labels.map((lines) => 0.7 * lines.length), 1)}
    />
  );
}

export function Chances({ why, names, turn }: { why: Why; names: string[]; turn: number }) {
  const { INK, GRID, seats } = colours();
  const turning = new Set(why.turning_points.map((point) => point.turn));
  const lines = names.map((label, seat) => ({
    label,
    data: why.chances.map((chances, x) => ({ x, y: chances[seat] })),
    borderColor: seats[seat % seats.length],
    backgroundColor: seats[seat % seats.length],
    borderDash: DASHES[seat % DASHES.length],
    borderWidth: 2,
    pointRadius: why.chances.map((_, at) => (turning.has(at) ? 4 : 0)),
  }));
  const now = {
    label: "",
    data: [0, 1].map((y) => ({ x: turn, y })),
    borderColor: INK,
    borderWidth: 1,
    pointRadius: 0,
  };
  const config: Config = {
    type: "line",
    data: { datasets: [...lines, now] },
    options: {
      plugins: {
        legend: {
          display: true,
          position: "bottom",
          labels: { filter: (item) => item.text !== "", usePointStyle: true, pointStyle: "line", pointStyleWidth: 30 },
        },
      },
      scales: {
        x: {
          type: "linear",
          max: why.chances.length - 1,
          title: { display: true, text: "Turn" },
          grid: { display: false },
          ticks: { precision: 0 },
        },
        y: { min: 0, max: 1, ticks: PERCENT, grid: { color: GRID } },
      },
    },
  };
  const title = "The chances to win, turn by turn";
  return (
    <Drawing
      title={title}
      legend="Dots mark the turning points. The upright line is the turn shown below."
      told={title}
      config={config}
      rows={8}
    />
  );
}
