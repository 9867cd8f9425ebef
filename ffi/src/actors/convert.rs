//! The action stack's values, as C has them.

use super::*;
use crate::guard::Outcome;
use crate::status::Fault;
use crate::{SAYSO_ERROR_FULL, SAYSO_ERROR_IN_CALLBACK, SAYSO_ERROR_INVALID, SAYSO_ERROR_STALE};
use bytemuck::cast;
use sayso_agents::actions::{Answer, Change, Config, Error, Frame, Name, Record, Source, Status};

pub(super) fn fault(error: Error) -> Fault {
    let status = match error {
        Error::Runtime(error) => return error.into(),
        Error::Full(_) => SAYSO_ERROR_FULL,
        Error::NoActor => SAYSO_ERROR_STALE,
        Error::InCallback => SAYSO_ERROR_IN_CALLBACK,
        _ => SAYSO_ERROR_INVALID,
    };
    Fault::Told(status, error.message().unwrap_or_default())
}

macro_rules! share_fields {
    ($($field:ident)*) => {
        pub(super) fn describe_config(config: Config) -> sayso_actions_config {
            sayso_actions_config { size: 0, reserved: 0, $($field: config.$field),* }
        }

        pub(super) fn to_config(given: sayso_actions_config) -> Outcome<Config> {
            let mut config = Config::default();
            $(config.$field = given.$field;)*
            (given.reserved == 0).then_some(config).ok_or(Fault::invalid("reserved is not 0"))
        }
    };
}

share_fields!(actors behaviours actions depth events history transitions);

pub(super) fn describe_frame(behaviour: Name, frame: Frame) -> sayso_action_frame {
    sayso_action_frame {
        behaviour: cast(behaviour.to_array()),
        action: cast(frame.action.to_array()),
        level: frame.level,
        status: match frame.status {
            Status::Waiting => SAYSO_ACTION_WAITING,
            Status::Running => SAYSO_ACTION_RUNNING,
            Status::Suspended => SAYSO_ACTION_SUSPENDED,
        },
        since: frame.since,
    }
}

pub(super) fn describe_record(record: &Record) -> sayso_action_record {
    sayso_action_record {
        time: record.time,
        behaviour: cast(record.behaviour.to_array()),
        action: cast(record.action.to_array()),
        next: cast(record.next.to_array()),
        reason: cast(record.reason.to_array()),
        kind: match record.change {
            Change::Begin => crate::SAYSO_TRANSITION_BEGIN,
            Change::ChangeTo => crate::SAYSO_TRANSITION_CHANGE_TO,
            Change::SuspendFor => crate::SAYSO_TRANSITION_SUSPEND_FOR,
            Change::Done => crate::SAYSO_TRANSITION_DONE,
            _ => crate::SAYSO_TRANSITION_STOPPED,
        },
    }
}

pub(super) fn set_answer(
    out: &Out<sayso_query_answer>,
    answer: Result<Option<Answer>, Error>,
) -> Outcome {
    let mut described = sayso_query_answer { value: cast(sayso::Value::MISSING), ..<_>::default() };
    out.set(described)?;
    let answer = answer.map_err(fault)?.ok_or(Fault::NONE)?;
    described.value = cast(answer.value);
    match answer.source {
        Source::Rule(id) => described.rule_id = id,
        Source::Action { behaviour, action } => {
            described.behaviour = cast(behaviour.to_array());
            described.action = cast(action.to_array());
        }
        _ => {}
    }
    out.set(described)
}
