// The charts that move with each answer. Shape tells the baseline apart, not colour alone.
import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  type ChartConfiguration,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
} from "chart.js";
import { useEffect, useRef } from "preact/hooks";
import type { Backdrop, RateChart } from "./messages";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
);
Chart.defaults.font = { ...Chart.defaults.font, family: "system-ui, sans-serif", size: 13 };
Chart.defaults.color = "#4a5259";
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.animation = false;
Chart.defaults.events = [];

const [BLUE, PALE, INK, ORANGE, GRID] = ["#0072b2", "#b9dcf2", "#1d2429", "#b84e00", "#eceae4"];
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
  const marks = { type: "line", indexAxis: "y", showLine: false } as const;
  const config: Config = {
    type: "bar",
    data: {
      labels: rates.map((rate) => `${rate.name.length > 20 ? `${rate.name.slice(0, 19)}…` : rate.name}  ${rate.told}`),
      datasets: [
        {
          ...marks,
          data: rates.map((rate) => backdrop?.rates[rate.name] ?? null),
          pointStyle: "rectRot",
          pointRadius: 6,
          backgroundColor: ORANGE,
          borderColor: "#fff",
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
    "The true share lies within the black mark (95% interval).",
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
      rows={rates.length}
    />
  );
}
