// What the server sends and takes. Each type mirrors the Python dataclass of the same name.

export type Value = boolean | number | string | null;
export type Edits = Record<string, Value | string[]>;
export type Job = "glance" | "sharpen" | "ask" | "table" | "download";
export type Question = "sweep" | "choices" | "matchups" | "learn" | "impact" | "tune";
export type Move = number | boolean[];

export type Word = { value: Value; label: string; doc: string };
export type Slider = { low: number; high: number; step: number; least: number; most: number };
export type Control = {
  name: string;
  label: string;
  printed: Value;
  base: Value;
  is_reading: boolean;
  slider: Slider | null;
  choices: Word[];
};
export type Grid = {
  name: string;
  label: string;
  source: string;
  columns: string[];
  rows: { text: string; control: Control | null; name: string }[][];
};
export type Form = {
  title: string;
  doc: string;
  players: Control;
  mistakes: Control;
  line_up: string[];
  strategies: Word[];
  options: Control[];
  grids: Grid[];
  targets: { metric: string; label: string; scale: number }[];
  has_roles: boolean;
  has_mechanics: boolean;
};

export type Screen = {
  subject: string;
  finding: string[];
  warnings: string[];
  lines: string[];
  table: string[][];
  are_numbers: boolean[];
  small_print: string;
};
export type Curve = [turn: number, share: number][];
export type RateChart = {
  title: string;
  rates: { name: string; value: number; low: number; high: number; told: string }[];
  fair_share: number | null;
};
export type Glance = {
  headlines: { name: string; value: string; margin: string }[];
  length_title: string;
  lengths: Curve;
  rates: RateChart[];
};
export type Backdrop = { lengths: Curve; rates: Record<string, number> };
export type Download = { name: string; content: string; warnings: string[] };

export type Result = { revision: number; screen: Screen; command: string };
export type Answer = Result & { is_whole: boolean; glance: Glance | null; backdrop: Backdrop | null };
export type Finding = Result & {
  pictures: { png: string; is_wide: boolean; note: string }[];
  table: Download;
  fix: { edits: Edits; meets_targets: boolean } | null;
};

export type Scene = {
  heading: string;
  text: string;
  is_mine: boolean;
  changes: [group: string, name: string, value: string | null][];
};
export type Ask = {
  text: string;
  options: string[];
  details: string[];
  is_subset: boolean;
  hints: { answer: Move; text: string }[];
  about_hints: string;
};
export type Table = {
  revision: number;
  told: { scenes: Scene[]; question: Ask | null; ending: string };
  number: number;
  seat: number | null;
  answers: Move[];
  with_hints: boolean;
  subject: string;
  warnings: string[];
  notes: string[];
  command: string;
};

export type Status = { about: string; doing: string; share: number | null; seconds: number; stuck_at: string };
export type Problem = { about: string; message: string };
export type Bench = {
  game: string;
  offers: { name: string; kind: string }[];
  revision: number;
  stamp: string | null;
  edits: Edits;
  baseline: Edits | null;
  warning: string;
};

export type Topics = {
  bench: Bench;
  form: Form;
  followed: { cells: Record<string, Value> }; // The new values of formulas that read an edited cell.
  answer: Answer;
  change: Answer;
  impact: Answer;
  watch: Table;
  play: Table;
} & Record<`finding:${Question}`, Finding> &
  Record<`status:${Job}`, Status> &
  Record<`problem:${Job}`, Problem>;

export type Order =
  | { do: "open"; game: string }
  | { do: "edit"; edits: Edits; stamp: string }
  | { do: "pin"; baseline: Edits | null }
  | { do: "ask" | "table" | "download"; details: object }
  | { do: "stop"; job: Job }
  | { do: "again" };
