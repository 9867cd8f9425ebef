// A guard with two behaviours: "main" decides what to do, and "legs" how fast.
#ifndef GUARD_HPP
#define GUARD_HPP

#include <sayso_actions.hpp>

// The game, as the guard's actions see it.
struct Yard {
    sayso_word saw_thief, found_item, should_hurry, should_pick_up, on_chase, on_lost_thief, on_pick_up;
    sayso_key health, item;
};

// Fills `yard` in, which must outlive the runtime, and registers the guard's actions.
sayso_status register_guard(sayso::Runtime &runtime, Yard &yard);
sayso_status add_guard(const sayso::actions::Actor &actor);

#endif
