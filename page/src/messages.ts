// Written by page/write_messages.py from the Python types of the same names. Do not edit.

export type Action = OpenGame | SetEdits | PinBaseline | SetTargets | StartJob | StopJob | WithdrawJob | Reload;
export type Answer = {
  screen: Screen;
  command: string;
  is_whole: boolean;
  glance: Glance | null;
  backdrop: Backdrop | null;
  beside_rows: Array<RowFigures>;
  beside_targets: Record<string, string>;
};
export type Backdrop = {
  lengths: Array<[number, number]>;
  rates: Record<string, number>;
  differences: Array<Headline>;
};
export type Control = {
  name: string;
  label: string;
  printed: Value;
  base: Value;
  is_reading: boolean;
  slider: Slider | null;
  choices: Array<Word>;
  is_text: boolean;
  bonus: number | null;
  suggestions: Array<string>;
};
export type Download = {
  name: string;
  content: string;
  warnings: Array<string>;
};
export type Edits = Record<string, boolean | number | string | Array<string> | null>;
export type Finding = {
  screen: Screen;
  command: string;
  pictures: Array<Picture>;
  table: Download;
  fix: Fix | null;
  beside_rows: Array<RowFigures>;
  beside_targets: Record<string, string>;
  splits: Array<Word>;
};
export type Fix = {
  edits: Edits;
  meets_targets: boolean;
};
export type Form = {
  title: string;
  doc: string;
  rules_told: Array<string>;
  players: Control;
  mistakes: Control;
  line_up: Array<string>;
  strategies: Array<Word>;
  switches: Array<Switch>;
  options: Array<Control>;
  grids: Array<Grid>;
  targets: Array<Target>;
  has_roles: boolean;
  has_mechanics: boolean;
};
export type GameView = {
  told: SittingTold;
  number: number;
  seat: number | null;
  answers: Array<number | Array<boolean>>;
  with_hints: boolean;
  subject: string;
  warnings: Array<string>;
  notes: Array<string>;
  command: string;
  why: Why | null;
};
export type Glance = {
  headlines: Array<Headline>;
  length_title: string;
  lengths: Array<[number, number]>;
  rates: Array<RateChart>;
};
export type Grid = {
  name: string;
  label: string;
  source: string;
  columns: Array<string>;
  rows: Array<Array<GridCell>>;
  row_names: Array<string>;
};
export type GridCell = {
  text: string;
  control: Control | null;
  name: string;
};
export type Headline = {
  name: string;
  value: string;
  margin: string;
};
export type Hint = {
  answer: number | Array<boolean>;
  text: string;
};
export type Job = "preview" | "refine" | "ask" | "table" | "download";
export type ListedGame = {
  name: string;
  kind: string;
  title: string;
  doc: string;
};
export type OpenGame = {
  do: "open";
  game: string;
};
export type Picture = {
  png: string;
  is_wide: boolean;
  note: string;
};
export type Piece = {
  kind: "card" | "back" | "die" | "token";
  text: string;
  count: number;
};
export type PinBaseline = {
  do: "pin";
  baseline: Edits | null;
};
export type Problem = {
  message: string;
  for_the_terminal: Array<string>;
};
export type QuestionTold = {
  text: string;
  options: Array<string>;
  details: Array<string>;
  is_subset: boolean;
  are_dice: boolean;
  hints: Array<Hint>;
  about_hints: string;
};
export type Rate = {
  name: string;
  value: number;
  low: number;
  high: number;
  told: string;
};
export type RateChart = {
  title: string;
  rates: Array<Rate>;
  fair_share: number | null;
};
export type Reload = {
  do: "again";
};
export type RowFigures = {
  heading: string;
  cells: Record<string, string>;
};
export type SceneTold = {
  heading: string;
  text: string;
  is_mine: boolean;
  changes: Array<[string, string, string | null]>;
  pieces: Array<[string, string, Array<Piece> | null]>;
  dice: Array<string>;
  turn: number;
};
export type Screen = {
  subject: string;
  finding: Array<string>;
  warnings: Array<string>;
  lines: Array<string>;
  table: Array<Array<string>>;
  are_numbers: Array<boolean>;
  notes: Array<string>;
  for_the_terminal: Array<string>;
};
export type SetEdits = {
  do: "edit";
  edits: Edits;
  stamp: string;
};
export type SetTargets = {
  do: "aim";
  targets: Partial<Record<"min" | "max", Record<string, number>>>;
};
export type SittingTold = {
  scenes: Array<SceneTold>;
  question: QuestionTold | null;
  ending: string;
  faces: Record<string, Array<string>>;
  roles: Record<string, string>;
};
export type Slider = {
  low: number;
  high: number;
  step: number;
  least: number;
  most: number;
};
export type StartJob = {
  do: "start";
  job: "ask" | "table" | "download";
  details: Record<string, unknown>;
};
export type Status = {
  doing: string;
  share: number | null;
  seconds: number;
  stuck_at: string;
  is_compiling: boolean;
  about: string;
};
export type StopJob = {
  do: "stop";
  job: Job;
};
export type Switch = {
  label: string;
  off: Record<string, Value>;
};
export type Target = {
  metric: string;
  label: string;
  scale: number;
};
export type Topics = Record<`state`, WorkbenchState> &
  Record<`form`, Form> &
  Record<`download`, Download> &
  Record<`followed`, Record<"cells", Record<string, Value>>> &
  Record<`status:${Job}`, Status> &
  Record<`problem:${string}`, Problem> &
  Record<`waiting`, Array<string>> &
  Record<`logs`, Array<string>> &
  Record<`answer`, Answer & { revision: number }> &
  Record<`change`, Answer & { revision: number }> &
  Record<`impact`, Answer & { revision: number }> &
  Record<`watch`, GameView & { revision: number }> &
  Record<`play`, GameView & { revision: number }> &
  Record<`finding:${string}`, Finding & { revision: number }>;
export type TurningPoint = {
  turn: number;
  text: string;
};
export type Value = boolean | number | string | null;
export type Why = {
  finding: string;
  events: Array<Array<string>>;
  chances: Array<Array<number>>;
  turning_points: Array<TurningPoint>;
  note: string;
};
export type WithdrawJob = {
  do: "withdraw";
  about: string;
};
export type Word = {
  value: Value;
  label: string;
  doc: string;
};
export type WorkbenchState = {
  game: string;
  games: Array<ListedGame>;
  revision: number;
  stamp: string | null;
  edits: Edits;
  baseline: Edits | null;
  targets: Partial<Record<"min" | "max", Record<string, number>>>;
  warning: string;
};
