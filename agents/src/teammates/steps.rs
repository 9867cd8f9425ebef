//! The actions of a bot's two behaviours, as plain data.

/// An action of `main`, in rising order of urgency, or one of `legs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Watch,
    Scavenge(u64),
    Heal(u64),
    Fight,
    Revive(u64),
    Defend,
    Free(u64),
    Helpless,

    KeepNear,
    Lead,
    /// Going where `main` or the game says.
    Obey,
    /// Standing still, to be helped.
    Stay,
}

sayso::wire::wire_enum!(Step {
    0 => Watch, 1 => Scavenge(item), 2 => Heal(whom), 3 => Fight, 4 => Revive(whom), 5 => Defend,
    6 => Free(whom), 7 => Helpless, 8 => KeepNear, 9 => Lead, 10 => Obey, 11 => Stay,
});

impl Step {
    /// Its name, its urgency in `main`, why it is begun, and why it is over.
    fn row(self) -> (&'static str, Option<u8>, &'static str, &'static str) {
        match self {
            Self::Watch => ("Watch", Some(0), "", ""),
            Self::Scavenge(_) => {
                ("Scavenge", Some(1), "saw something to take", "nothing to take there now")
            }
            Self::Heal(_) => {
                ("Heal", Some(2), "someone is badly hurt", "no call for the kit there now")
            }
            Self::Fight => ("Fight", Some(3), "an enemy is in range", "no enemy is in range"),
            Self::Revive(_) => {
                ("Revive", Some(4), "a teammate is down", "no longer the one to help up")
            }
            Self::Defend => ("Defend", Some(5), "an enemy is close", "no enemy is close"),
            Self::Free(_) => ("Free", Some(6), "a teammate is held", "no longer the one to free"),
            Self::Helpless => ("Helpless", Some(7), "down or held", "back on its feet"),
            Self::KeepNear => ("KeepNear", None, "another leads", ""),
            Self::Lead => ("Lead", None, "there is nobody to follow", ""),
            Self::Obey => ("Obey", None, "told where to go", "no longer told where to go"),
            Self::Stay => ("Stay", None, "needs help", "needs no more help"),
        }
    }

    pub fn title(self) -> &'static str {
        self.row().0
    }

    /// `None` for an action of `legs`.
    pub fn urgency(self) -> Option<u8> {
        self.row().1
    }

    pub fn cause(self) -> &'static str {
        self.row().2
    }

    pub fn ending(self) -> &'static str {
        self.row().3
    }

    /// The body that it must get to.
    pub fn object(self) -> Option<u64> {
        match self {
            Self::Scavenge(it) | Self::Heal(it) | Self::Revive(it) | Self::Free(it) => Some(it),
            _ => None,
        }
    }
}
