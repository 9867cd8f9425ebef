// A group behaviour, as the game sees it.
#ifndef GATE_HPP
#define GATE_HPP

#include <sayso_stage.hpp>

// Performs the strategy Gate to its end, at a frame a second.
sayso_status stop_at_the_gate(sayso::Runtime &runtime, sayso_speaker guard, sayso_speaker traveller);

#endif
