#include "guard.hpp"

namespace {

using sayso::actions::Action;

void set_health(const Action::Context &me, float health) {
    const sayso_fact fact = sayso_fact_number(me.user<Yard>().health, health);
    sayso_facts_set(me.runtime(), sayso_of_speaker(me.speaker()), &fact, 1);
}

struct Chase : Action {
    static const char *name() { return "Chase"; }
    explicit Chase(uint64_t whom) : thief(whom) {}

    static Transition start(const Context &me) {
        me.say(me.user<Yard>().on_chase);
        return carry_on();
    }
    static Transition update(const Context &me) {
        if (me.age() < 4 * SAYSO_SECOND) {
            return carry_on();
        }
        set_health(me, 0.4F);
        me.say(me.user<Yard>().on_lost_thief);
        return done("the thief got away");
    }
    // Nothing reaches the patrol that it has buried.
    Transition on_event(const Context &me, const Event &event) const {
        const bool is_another = event.name == me.user<Yard>().saw_thief && event.subject != thief;
        return is_another ? change_to(Chase(event.subject), "saw a nearer thief").important() : sustain();
    }
    static Answer answer(const Context &me, const Query &query) {
        return query.concept_id == me.user<Yard>().should_hurry ? Answer::yes() : Answer();
    }

    uint64_t thief;
};

struct PickUp : Action {
    static const char *name() { return "PickUp"; }

    static Transition update(const Context &me) {
        set_health(me, 1);
        me.say(me.user<Yard>().on_pick_up);
        return done("picked it up");
    }
};

// The patrol's child. What it has no response to goes on to the patrol.
struct LookAround : Action {
    static const char *name() { return "LookAround"; }

    static Transition on_event(const Context &me, const Event &event) {
        const Yard &yard = me.user<Yard>();
        if (event.name == yard.found_item && me.ask(yard.should_pick_up, {event.facts, event.fact_count}).is_yes()) {
            return suspend_for(PickUp(), "the rules say so");
        }
        return carry_on();
    }
};

struct Patrol : Action {
    static const char *name() { return "Patrol"; }

    static Next child(const Context &) { return LookAround(); }
    static Transition start(const Context &me) {
        set_health(me, 1);
        return carry_on();
    }
    static Transition on_event(const Context &me, const Event &event) {
        return event.name == me.user<Yard>().saw_thief ? suspend_for(Chase(event.subject), "saw a thief") : carry_on();
    }
};

// The legs know nothing of thieves. They only ask.
struct Run : Action {
    static const char *name() { return "Run"; }

    static Transition update(const Context &me) {
        return me.ask(me.user<Yard>().should_hurry).is_yes() ? carry_on() : done("no hurry");
    }
};

struct Walk : Action {
    static const char *name() { return "Walk"; }

    static Transition update(const Context &me) {
        return me.ask(me.user<Yard>().should_hurry).is_yes() ? suspend_for(Run(), "in a hurry") : carry_on();
    }
};

} // namespace

sayso_status register_guard(sayso::Runtime &runtime, Yard &yard) {
    yard.saw_thief = runtime.word("SawThief");
    yard.found_item = runtime.word("FoundItem");
    yard.should_hurry = runtime.word("ShouldHurry");
    yard.should_pick_up = runtime.word("ShouldPickUp");
    yard.on_chase = runtime.word("OnChase");
    yard.on_lost_thief = runtime.word("OnLostThief");
    yard.on_pick_up = runtime.word("OnPickUp");
    yard.health = runtime.key("health");
    yard.item = runtime.key("item");
    return sayso::actions::register_classes<Patrol, LookAround, PickUp, Chase, Walk, Run>(runtime, &yard);
}

sayso_status add_guard(const sayso::actions::Actor &actor) {
    const sayso_status status = actor.add("main", Patrol());
    return status != SAYSO_OK ? status : actor.add("legs", Walk());
}
