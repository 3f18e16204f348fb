"""What a position has earned for certain, and what a game's end is worth."""

from numba import int64

from simulator._bots.native.layout import Reward, Search
from simulator._machine.jit import helper
from simulator._machine.stepper_layout import LOOK
from simulator._position import native as position


@helper
def note_quiet(s: Search, reward: Reward) -> int:
    """Once a turn. Returns for how many turns no standing has changed."""
    p = s.position
    turns = p.state[p.turns]
    if turns != s.quiet_until:
        position.find_lead(p, 0, LOOK)
        if s.quiet_since < 0 or p.registers.standings_hash != s.quiet_hash:
            s.quiet_since, s.quiet_hash = turns, p.registers.standings_hash
        s.standoff_turns += max(turns - max(s.quiet_until, s.quiet_since + int64(reward.quiet_turns)), 0)
        s.quiet_until, s.longest_quiet = turns, max(s.longest_quiet, turns - s.quiet_since)
    return turns - s.quiet_since


@helper
def show_quiet(s: Search, reward: Reward) -> None:
    registers = s.position.registers
    is_quiet = reward.standoff > 0 and registers.standings_hash == s.quiet_hash
    registers.seen_quiet = s.quiet_until - s.quiet_since if is_quiet else 0


@helper
def earned(s: Search, reward: Reward, lead: int) -> float:
    turns = s.position.state[s.position.turns]
    time = reward.turn * turns + reward.decision * s.decisions + reward.standoff * s.standoff_turns
    return reward.lead * lead - time


@helper
def final_value(s: Search, reward: Reward, seat: int, lead: int) -> float:
    """Never finishing is worse than losing, whatever the score."""
    p = s.position
    outcome = reward.win * (position.share_of_win(p, seat) - reward.par)
    if p.state[p.over]:
        return outcome + earned(s, reward, lead)
    return outcome + earned(s, reward, lead if reward.win else min(lead, 0)) - reward.unfinished
