"""The parts of the language that random games draw on, by name. `judge.templates` explains the notation."""

from judge.features import arithmetic, containers, functions, iterators, lanes, objects, play, state, values

FEATURES = {
    feature.name: feature
    for module in (arithmetic, play, state, iterators, functions, values, containers, lanes, objects)
    for feature in module.FEATURES
}
