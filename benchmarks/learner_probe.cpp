// The learner's baseline: the same kind of network, with three games and their inputs written out by hand.
// Usage: probe pig|yahtzee|cant_stop SECONDS
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <ctime>
#include <string>
#include <vector>
using std::vector;

uint64_t rng_state = 1;
uint32_t draw(uint32_t n) {
  uint64_t z = rng_state += 0x9E3779B97F4A7C15;
  z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9, z = (z ^ z >> 27) * 0x94D049BB133111EB;
  return ((z ^ z >> 31) >> 32) * n >> 32;
}
float uniform() { return draw(1 << 24) / float(1 << 24); }

// What a player sees, as sparse inputs. A number lights the two nearest of up to 16 knots, and a scaled copy of itself.
struct Seen {
  int count = 0, next = 0;
  uint16_t at[200];
  float weight[200];
  void add(int index, float w) { if (w) at[count] = index, weight[count++] = w; }
  void number(int value, int most) {
    value = std::min(value, most);
    int knots = std::min(most, 15);
    if (most > 1) add(next++, float(value) / most);
    float place = float(value) * knots / most;
    int low = place;
    if (low) add(next + low - 1, 1 - (place - low));
    if (low < knots) add(next + low, place - low);
    next += knots;
  }
};

// A game offers: `to_choice` (draw dice up to the next choice), `after` (each option's position, up to the next draw or
// choice), `see`, and `tally` (score so far, minus turns so far, or the win).
struct Pig {
  static const int seats = 2;
  int banked[2] = {}, stake = 0, seat = 0;
  bool over = false;
  void to_choice() {
    for (int die; (die = draw(6) + 1) == 1 || !(stake += die);) stake = 0, seat ^= 1;
  }
  int after(Pig* out) const {
    out[0] = out[1] = *this;
    out[1].over = (out[1].banked[seat] += stake) >= 100, out[1].stake = 0, out[1].seat ^= 1;
    return 2;
  }
  void see(int me, Seen& s) const { s.number(banked[me], 100), s.number(banked[!me], 100), s.number(stake, 100), s.number(seat == me, 1); }
  float tally(int me) const { return over && banked[me] >= 100; }
  int rival() const { return stake >= 20 || banked[seat] + stake >= 100; }  // Holds at 20.
};

struct Yahtzee {  // With the upper bonus; no further Yahtzees, no jokers.
  static const int seats = 1;
  int8_t faces[6] = {}, rolls = 3, seat = 0;  // After a choice, `faces` counts the kept dice.
  int16_t filled = 0, upper = 0, lower = 0;
  bool over = false;
  void to_choice() { int held = 0; for (int f : faces) held += f; for (; held < 5; held++) faces[draw(6)]++; rolls--; }
  int points(int box) const {
    int most = 0, sum = 0, has = 0, pair = 0;
    for (int f = 0; f < 6; f++) most = std::max<int>(most, faces[f]), sum += faces[f] * (f + 1), has |= !!faces[f] << f, pair |= faces[f] == 2;
    auto run = [&](int bits) { return (has & bits) == bits; };
    int low[] = {most >= 3 ? sum : 0, most >= 4 ? sum : 0, 25 * (most == 3 && pair), 30 * (run(15) || run(30) || run(60)),
                 40 * (run(31) || run(62)), 50 * (most == 5), sum};
    return box < 6 ? faces[box] * (box + 1) : low[box - 6];
  }
  int after(Yahtzee* out) const {
    int n = 0;
    if (rolls) {
      out[n++] = *this;
      for (int f = 0; f < 6; f++)
        for (int before = n, keep = 0; keep < faces[f]; keep++)
          for (int i = 0; i < before; i++) out[n] = out[i], out[n++].faces[f] = keep;
      return n;
    }
    for (int box = 0; box < 13; box++)
      if (!(filled >> box & 1)) {
        Yahtzee& y = out[n++] = *this;
        (box < 6 ? y.upper : y.lower) += points(box), y.filled |= 1 << box, y.rolls = 3, y.over = y.filled == 8191;
        memset(y.faces, 0, 6);
      }
    return n;
  }
  void see(int, Seen& s) const {
    for (int box = 0; box < 13; box++) s.number(filled >> box & 1, 1);
    for (int f : faces) s.number(f, 5);
    s.number(rolls, 3), s.number(upper, 105), s.number(lower, 235), s.number(__builtin_popcount(filled), 13);
  }
  float tally(int) const { return upper + lower + 35 * (upper >= 63); }
  int rival() const { return 0; }
};

struct CantStop {  // Solitaire, to three columns.
  static const int seats = 1;
  static int height(int c) { return 13 - 2 * abs(c - 5); }
  int8_t camps[11] = {}, runners[11] = {}, free = 3, columns = 0, dice[4], seat = 0, asks_again = 0;
  int16_t turns = 1;
  bool over = false;
  bool can(int c, int left) const { return camps[c] + runners[c] < height(c) && (runners[c] || left); }
  void climb(int c) { if (can(c, free)) free -= !runners[c]++; }
  void pass() { memset(runners, 0, 11), free = 3, turns += !over, over |= turns > 200; }
  void to_choice() {
    CantStop out[6];
    while (!asks_again && !over) {
      for (auto& die : dice) die = draw(6);
      if (after(out)) return;
      pass();
    }
  }
  int after(CantStop* out) const {
    int n = 0;
    if (asks_again) {
      out[0] = *this, out[0].asks_again = 0;
      CantStop& s = out[1] = out[0];
      for (int c = 0; c < 11; c++) s.camps[c] += runners[c], s.columns += runners[c] && s.camps[c] == height(c);
      s.over = s.columns >= 3, s.pass();
      return 2;
    }
    auto offer = [&](int a, int b) { CantStop& s = out[n++] = *this; s.climb(a); if (b >= 0) s.climb(b); s.asks_again = 1; };
    for (int k = 1; k < 4; k++) {
      int a = dice[0] + dice[k], b = dice[1] + dice[2] + dice[3] - dice[k];
      if (can(a, free) && can(b, free - (!runners[a] && a != b))) offer(a, b);
      else for (int c : {a, b}) if (can(c, free)) offer(c, -1);
    }
    return n;
  }
  void see(int, Seen& s) const {
    for (int c = 0; c < 11; c++) s.number(camps[c], height(c)), s.number(runners[c], height(c));
    s.number(free, 3), s.number(columns, 3), s.number(asks_again, 1);
  }
  float tally(int) const { return -turns; }
  int rival() const { return 0; }
};

// The value of a position: inputs -> WIDE -> NARROW -> 1, trained by Adam.
const float LAMBDA = .5f, RATE = 2e-3f, EXPLORE = .03f;
#ifdef __AVX512F__
const int LANES = 16;
#else
const int LANES = 8;  // A vector wider than the registers would be ten times slower.
#endif
const int WIDE = 128, NARROW = 32, BATCH = 256, POOL = 1 << 14;
typedef float Lanes __attribute__((vector_size(4 * LANES), may_alias));
float total(Lanes x) { float sum = 0; for (int i = 0; i < LANES; i++) sum += x[i]; return sum; }
struct Net {
  int inputs, size;
  struct Row { Lanes lanes; };
  vector<Row> w, gradient;
  vector<float> mean, square;
  int steps = 0;
  Lanes wide[WIDE / LANES], narrow[NARROW / LANES];
  int second() const { return (inputs + 1) * WIDE; }
  int third() const { return second() + (WIDE + 1) * NARROW; }
  Net(int inputs) : inputs(inputs), size(third() + NARROW + 1), w(size / LANES + 1), gradient(w), mean(size), square(size) {
    for (int i = 0; i < size; i++) ((float*)w.data())[i] = (2 * uniform() - 1) * (i < third() ? .15f : .05f);
  }
  static Lanes* rows(vector<Row>& of, unsigned at) { return (Lanes*)((float*)of.data() + at); }
  float value(const Seen& s) {
    Lanes a[WIDE / LANES], b[4][NARROW / LANES] = {}, *two = rows(w, second());
    for (int i = 0; i < WIDE / LANES; i++) a[i] = rows(w, inputs * WIDE)[i];
    for (int k = 0; k < s.count; k++)
      for (int i = 0; i < WIDE / LANES; i++) a[i] += s.weight[k] * rows(w, s.at[k] * WIDE)[i];
    for (int i = 0; i < WIDE / LANES; i++) wide[i] = a[i] > 0 ? a[i] : 0;
    for (int i = 0; i < WIDE; i += 4)
      for (int k = 0; k < 4; k++)
        for (int j = 0; j < NARROW / LANES; j++) b[k][j] += ((float*)wide)[i + k] * two[(i + k) * NARROW / LANES + j];
    Lanes out = rows(w, third() + NARROW)[0];
    for (int j = 0; j < NARROW / LANES; j++) {
      Lanes sum = b[0][j] + b[1][j] + b[2][j] + b[3][j] + two[WIDE * NARROW / LANES + j];
      out += rows(w, third())[j] * (narrow[j] = sum > 0 ? sum : 0);
    }
    return total(out);
  }
  void learn(const Seen& s, float target) {
    float error = value(s) - target;
    Lanes a[WIDE / LANES] = {}, b[NARROW / LANES], *two = rows(gradient, second()), *three = rows(gradient, third());
    three[NARROW / LANES][0] += error;
    for (int j = 0; j < NARROW / LANES; j++)
      three[j] += error * narrow[j], two[WIDE * NARROW / LANES + j] += b[j] = narrow[j] > 0 ? error * rows(w, third())[j] : 0;
    for (int i = 0; i < WIDE; i++) {
      Lanes sum = {};
      float active = ((float*)wide)[i];
      for (int j = 0; j < NARROW / LANES; j++) sum += b[j] * rows(w, second() + i * NARROW)[j], two[i * NARROW / LANES + j] += active * b[j];
      ((float*)a)[i] = active > 0 ? total(sum) : 0;
    }
    for (int i = 0; i < WIDE / LANES; i++) rows(gradient, inputs * WIDE)[i] += a[i];
    for (int k = 0; k < s.count; k++)
      for (int i = 0; i < WIDE / LANES; i++) rows(gradient, s.at[k] * WIDE)[i] += s.weight[k] * a[i];
  }
  void step(float rate) {
    rate *= sqrtf(1 - powf(.999f, ++steps));
    float *__restrict w = (float*)this->w.data(), *__restrict gradient = (float*)this->gradient.data();
    for (int i = 0; i < size; i++) {
      mean[i] += .1f * (gradient[i] - mean[i]), square[i] += .001f * (gradient[i] * gradient[i] - square[i]);
      w[i] -= rate * mean[i] / (sqrtf(square[i]) + 1e-6f), gradient[i] = 0;
    }
  }
};

struct Sample { Seen seen; float tally, value, best; int seat; };

template <class Game> void probe(double seconds) {
  Seen shape;
  Game().see(0, shape);
  Net net(shape.next);
  float scale = 1;  // Of the outcome, from random play.
  vector<Sample> path, pool;
  // Seats in `rivals` play the game's fixed strategy.
  auto play = [&](float explore, int rivals) {
    Game game, options[64];
    path.clear();
    for (game.to_choice(); !game.over; game.over || (game.to_choice(), 0)) {
      int me = game.seat, count = game.after(options), pick = 0;
      if (rivals >> me & 1) { game = options[game.rival()]; continue; }
      float values[64];
      for (int i = 0; i < count; i++) {
        Seen seen;
        options[i].see(me, seen);
        values[i] = options[i].tally(me) + (options[i].over ? 0 : scale * net.value(seen));
        if (values[i] > values[pick]) pick = i;
      }
      float best = values[pick];
      if (explore && uniform() < explore) pick = draw(count);
      game = options[pick];
      if (explore) path.push_back({{}, game.tally(me), values[pick], best, me}), game.see(me, path.back().seen);
    }
    return game;
  };
  double sum = 0;
  for (int i = 0; i < 500; i++) sum += fabs(play(1, 0).tally(0));
  if (sum / 500 > 1) scale = sum / 500;
  long games = 0;
  double start = clock(), done = 0;
  for (; done < 1; games++, done = games % 16 ? done : (clock() - start) / CLOCKS_PER_SEC / seconds) {
    Game end = play(EXPLORE * (1 - done) + 1e-3f, 0);
    float target[Game::seats];
    for (int seat = 0; seat < Game::seats; seat++) target[seat] = end.tally(seat);
    for (int i = path.size(); i--;) {  // The lambda-return, less what exploring cost.
      Sample s = path[i];
      float returned = target[s.seat];
      target[s.seat] = s.best + LAMBDA * (returned - s.value);
      s.value = (returned - s.tally) / scale;
      pool.push_back(s);
    }
    while (pool.size() >= POOL) {
      for (int i = 0; i < BATCH; i++) {
        std::swap(pool[draw(pool.size())], pool.back());
        net.learn(pool.back().seen, pool.back().value), pool.pop_back();
      }
      net.step(RATE * (1 - done));
    }
  }
  double total = 0, squares = 0, tests = 0;
  start = clock();
  for (; fmod(tests, 1024) || clock() - start < 4. * CLOCKS_PER_SEC; tests++) {
    int me = long(tests) % Game::seats;
    double outcome = play(0, ~(1 << me)).tally(me);
    total += outcome, squares += outcome * outcome;
  }
  double mean = total / tests;
  printf("%.0f s, %ld games learned from: %.4f +-%.4f, at %.0f games a second\n", seconds, games, mean,
         1.96 * sqrt((squares / tests - mean * mean) / tests), tests / 4);
}

int main(int, char** words) {
  std::string game = words[1];
  double seconds = atof(words[2]);
  if (game == "pig") probe<Pig>(seconds);
  if (game == "yahtzee") probe<Yahtzee>(seconds);
  if (game == "cant_stop") probe<CantStop>(seconds);
}
