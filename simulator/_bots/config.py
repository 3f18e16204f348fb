"""The learner's configuration: one for all games. A change here needs `benchmarks/learning.py strength`."""

from typing import NamedTuple

WORK_AN_EFFORT = 100e9  # A unit of work is about a nanosecond of one core.


class SearchConfig(NamedTuple):
    turns_ahead: int = 64  # A look ahead that meets neither dice nor a question ends here.
    most_subsets: int = 256  # With more, it changes one item at a time,
    climbing_passes: int = 3  # going through them so often.
    branches: int = 2  # A deeper search follows at least so many options of each question,
    first_branches: int = 16  # and so many of the first.
    thorough_depth: int = 6  # In a game so small that it can follow all options this far, it does.
    close_answers: float = 8  # It values exactly those that are within so many temperatures of the best.
    deep_game: float = 6e6  # The most work that it may take for a game, times the root of the effort.
    least_gain: float = 0.02  # For which it is used, as a part of the network's scale.
    deeper_in_an_exam: int = 2
    # A bot must not stall. After so many questions in one turn, or so many times the quiet turns that it tolerates,
    long_turn: int = 300
    stuck_after: int = 3
    restless: float = 0.25  # this share of its answers is random.
    # While it learns. Where it mixes its answers, it explores so much for each unit of temperature.
    exploring_when_mixing: float = 3.5
    # It explores so much more at a turn's later questions with two options, which as a rule ask whether to go on.
    # Or else it would seldom see what lies beyond its habit of stopping.
    exploring_to_go_on: int = 9


class RewardConfig(NamedTuple):
    """In wins, unless it says otherwise."""

    haste: float = 0.005  # What a whole game's turns cost. Or else a bot that is sure to win would dawdle.
    lead: float = 0.01  # What a usual lead is worth. Or else its choices in a decided game would be arbitrary.
    standoff: float = 0.04  # What a round costs in which no standing changes, once there have been too many.
    loss_in_games: int = 4  # Where only speed counts, a loss is as bad as so many games' turns.
    temperature: float = 0.03  # Of mixed answers, where one choice decides a game.
    decisive: float = 0.25  # What is left of that if mixing hides little.
    bluffing: float = 1.6  # Or so much more, in a short game with secrets. With less, its play goes round in circles.
    temperature_among_rivals: float = 0.09  # Where it picks on others. Or else each seed's bot favours other roles.


class NetworkConfig(NamedTuple):
    most_rows: int = 16_000  # Of the first layer.
    usual_inputs: int = 20  # With more, the first layer's new weights are smaller.
    small_sum: int = 16  # A sum of cards that has been seen to be larger
    knots_of_a_sum: int = 5  # starts with so many knots.
    spread: float = 0.15  # Of new weights,
    output_spread: float = 0.05  # and of the output's.
    idle: float = 1e-4  # A unit is, if its squared gradient is this part of the busiest one's.
    smoothing: float = 6e-6  # How hard neighbouring knots are pulled into line, by sample and unit of learning rate.
    most_smoothing: float = 0.5


class SelfPlayConfig(NamedTuple):
    actors: int = 8  # Whatever the number of threads, so that they do not change the bot.
    samples_a_round: int = 16_000
    fewest_rounds: int = 24
    longest_round: int = 120_000_000  # In work.
    shortest_mixing_round: float = 1 / 12  # As a part of a usual one.
    batch: int = 256
    rate: float = 2.0  # In thousandths, at a cycle's start.
    exploring: float = 0.03  # Likewise the share of random answers,
    least_exploring: float = 0.001  # and what is left of that at its end.
    opening: float = 0.8  # Without dice, a game starts with random answers for up to this part of its length.
    # Short games with secrets, such as a hand of poker, are learned as a whole. In some, one seat probes an answer.
    short_game: int = 12  # In a seat's decisions.
    probing: float = 0.5


class Cycle(NamedTuple):
    """Over each, the learning rate and the exploring fall to nothing."""

    work: float
    trace: float  # Lambda. More carries news further back, and less is less noisy.
    exploring: float  # Times the usual.
    # Whether what exploring has cost is taken out of the returns. That is more exact once the values are good. Before,
    # each question adds a little false hope, and the bot comes to like whatever brings more questions.
    forgives: bool = False
    trace_with_cards: float = 0  # If not 0, a game that shuffles cards has this, and does not forgive yet.
    guidance: float = 0  # How much it plays for the lead, which tells more of a game than who has won.


class ScheduleConfig(NamedTuple):
    """Work is in parts of the bot's effort, unless it says otherwise."""

    cycles: tuple[Cycle, ...] = (
        Cycle(0.003, 0.95, 10, guidance=1),
        Cycle(0.01, 0.95, 10, guidance=1),
        Cycle(0.03, 0.95, 10),
        Cycle(0.08, 0.9, 8),
        Cycle(0.3, 0.55, 2, forgives=True, trace_with_cards=0.7),
        Cycle(0.85, 0.35, 1, forgives=True),
    )
    # To adapt a bot to a variant. Each lesson follows only if the one before has gained much, or may have.
    short_lesson: float = 0.01  # The first is like the second, but no longer than this at any effort.
    to_new_values: tuple[Cycle, ...] = (Cycle(0.02, 0.55, 6, True), Cycle(0.08, 0.35, 1, True))
    test_of_a_lesson: float = 0.3  # As a part of its work.
    much: float = 0.05  # As a part of the network's scale.
    # The last lesson, which is also the first where the variant compiles otherwise; and for a bot that has lost inputs.
    to_new_code: tuple[Cycle, ...] = (Cycle(0.02, 0.8, 6), Cycle(0.08, 0.7, 2), Cycle(0.22, 0.35, 1, True))
    to_restore: tuple[Cycle, ...] = (Cycle(0.02, 0.9, 6), *cycles[3:])
    challenger: Cycle = Cycle(0.12, 0.5, 3, forgives=True)
    tests: float = 0.03
    trial_of_mixing: float = 0.025  # For each of two challengers: before the last cycle, and after it if it bluffs.
    # At most, without dice or secrets. There one slip decides a game, and the openings do the exploring.
    trace_without_luck: float = 0.5
    exploring_without_luck: float = 3
    # At least, in a long game with hidden state. What a seat sees there tells less of what is to come.
    trace_with_secrets: float = 0.7
    full_rate_work: float = 0.03 * WORK_AN_EFFORT  # A longer last cycle takes smaller steps.
    checkpoint_work: float = 0.06 * WORK_AN_EFFORT
    # It stops early once two cycles have gained less than this part of the network's scale,
    flat: float = 0.003
    fewest_cycles: int = 3  # but not before so many,
    least_work: float = 0.04 * WORK_AN_EFFORT  # nor while it may just be slow to start.
    survey_games: int = 2000
    survey_exploring: float = 0.02
    fewest_test_games: int = 48
    most_test_games: int = 400_000
    first_turn_limit: int = 400
    least_turn_limit: int = 60
    least_quiet_rounds: int = 2  # That it tolerates.
    standoff_after: int = 5  # Times the quiet turns that it tolerates.


class ExamConfig(NamedTuple):
    work: float = 0.03  # For each examiner, as a part of the effort.
    least_growth: float = 1.1  # Of the work. With less, a deeper search finds no more questions to look at.
    games_of_playouts: int = 200
    most_playouts: int = 200  # For each option.
    games_a_generation: int = 256  # Of rankings.
    most_generations: int = 150
    step: float = 1.5


class BanConfig(NamedTuple):
    """To teach a bot that it may not take some option."""

    # In parts of its short lesson's work. Each follows only if the one before has surely gained more than little.
    lessons: tuple[float, ...] = (1, 3, 9)
    # In parts of a lesson. It has to come upon ways to play that it had given up, so it explores much.
    cycles: tuple[Cycle, ...] = (Cycle(0.1, 0.9, 10), Cycle(0.2, 0.7, 10), Cycle(0.7, 0.5, 4, forgives=True))
    last_rate: float = 0.5  # Times the usual.
    fewest_test_games: int = 200
    most_test_games: int = 20_000
    little: float = 0.04  # As a part of the network's scale. A ban that costs no more needs no lesson.


class LevelConfig(NamedTuple):
    """What an answer costs a player on average, as a part of what a random one would."""

    novice: float = 0.2
    casual: float = 0.05
    greed: float = 2  # What a usual gain in the lead counts for, in units of the noise.
    questions: int = 4000  # From which the noise is worked out.


class ChancesConfig(NamedTuple):
    """For each of the networks that give the chances at a table."""

    samples: float = 2e6
    usual_inputs: int = 150  # With more, it gets fewer samples.
    fewest_games: int = 10_000
    samples_a_round: int = 8000
    fewest_rounds: int = 60
    samples_a_game: int = 150  # At most. More of one game tell little.
    work_of_bots: float = 4e9  # To play the games that it learns from,
    most_passes: int = 4  # which it goes through so often at most.
    most_games: int = 100_000
    survey_rows: int = 50_000
    last_horizon: float = 0.06  # How far its targets look ahead in the end, as a part of a game.


LEVELS, CHANCES = LevelConfig(), ChancesConfig()
SEARCH, REWARD, NETWORK = SearchConfig(), RewardConfig(), NetworkConfig()
SELF_PLAY, SCHEDULE, EXAMS, BANS = SelfPlayConfig(), ScheduleConfig(), ExamConfig(), BanConfig()
