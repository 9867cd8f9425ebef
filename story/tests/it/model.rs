//! Quests done the plain way: apply the definitions, in no clever order, until nothing changes.

use sayso_story::Status::{self, *};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    pub name: String,
    pub after: Vec<usize>,
    pub needs: usize,
    pub succeeds_on: Vec<usize>,
    pub fails_on: Vec<usize>,
    pub times: u32,
    pub not_early: bool,
    pub subquest: Option<Quest>,
    pub progress: Progress,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Progress {
    count: u32,
    verdict: Option<bool>,
    is_enabled: bool,
    began_subquest: bool,
}

/// Its end is its last point.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Quest {
    pub name: String,
    pub points: Vec<Point>,
    pub result: Option<bool>,
}

impl Point {
    fn result(&self) -> Option<bool> {
        let is_join = self.succeeds_on.is_empty() && self.subquest.is_none();
        self.progress.verdict.or(is_join.then_some(true)).filter(|_| self.progress.is_enabled)
    }

    fn run_subquest(&mut self) {
        let progress = &mut self.progress;
        progress.began_subquest |= progress.is_enabled && progress.verdict.is_none();
        if let Some(subquest) = &mut self.subquest {
            subquest.run(progress.began_subquest);
            progress.verdict = progress.verdict.or(subquest.result);
        }
    }
}

impl Quest {
    pub fn event(&mut self, event: usize) {
        self.hear(event);
        self.run(true);
    }

    fn hear(&mut self, event: usize) {
        let open = self.points.iter_mut().filter(|point| point.result().is_none());
        for point in open.filter(|_| self.result.is_none()) {
            point.subquest.iter_mut().for_each(|subquest| subquest.hear(event));
            let progress = &mut point.progress;
            if progress.verdict.is_some() {
                continue;
            }
            if point.fails_on.contains(&event) {
                progress.verdict = Some(false);
            } else if point.succeeds_on.contains(&event)
                && (progress.is_enabled || !point.not_early)
            {
                progress.count += 1;
                progress.verdict = (progress.count == point.times).then_some(true);
            }
        }
    }

    pub fn run(&mut self, is_running: bool) {
        if self.result.is_some() {
            return;
        }
        for at in (0..self.points.len()).rev().cycle().take(self.points.len().pow(2)) {
            let after = self.points[at].after.iter();
            let succeeded =
                after.filter(|&&enabler| self.points[enabler].result() == Some(true)).count();
            if is_running && succeeded >= self.points[at].needs {
                self.points[at].progress.is_enabled = true;
                self.points[at].run_subquest();
            }
        }
        self.points.iter_mut().for_each(Point::run_subquest);
        let end = self.points.len() - 1;
        self.result = self.points[end].result().or((!self.can_succeed(end)).then_some(false));
    }

    fn can_succeed(&self, at: usize) -> bool {
        let point = &self.points[at];
        let hopeful = point.after.iter().filter(|&&enabler| self.can_succeed(enabler)).count();
        point.result().unwrap_or(point.progress.verdict != Some(false) && hopeful >= point.needs)
    }

    /// The status of the quest, of each point and of each subquest, by path.
    pub fn statuses(&self) -> Vec<(String, Status)> {
        let has_begun = self.points.iter().any(|point| point.result() == Some(true));
        self.statuses_when(has_begun, false)
    }

    fn statuses_when(&self, has_begun: bool, is_moot: bool) -> Vec<(String, Status)> {
        let ended = |result: Option<bool>, is_moot: bool| {
            result.map(|won| if won { Succeeded } else { Failed }).or(is_moot.then_some(Closed))
        };
        let status =
            ended(self.result, is_moot).unwrap_or(if has_begun { Active } else { Waiting });
        let mut all = vec![(self.name.clone(), status)];
        for point in &self.points {
            let status = ended(point.result(), status.is_over()).unwrap_or(match point.progress {
                Progress { is_enabled: true, .. } => Enabled,
                Progress { verdict: Some(true), .. } => Early,
                _ => Waiting,
            });
            all.push((format!("{}.{}", self.name, point.name), status));
            let subquest = point.subquest.iter();
            all.extend(
                subquest.flat_map(|it| {
                    it.statuses_when(point.progress.began_subquest, status.is_over())
                }),
            );
        }
        all
    }

    /// As a script, in which event 3 is the concept `E3`.
    pub fn script(&self) -> String {
        let mut script = format!("quest {} {{\n", self.name);
        for point in &self.points {
            let after: Vec<_> =
                point.after.iter().map(|&enabler| &*self.points[enabler].name).collect();
            let after = if after.is_empty() {
                "first".into()
            } else {
                format!("after {} of {}", point.needs, after.join(", "))
            };
            script += &format!("  point {} {after} {{\n", point.name);
            script.extend(
                point.succeeds_on.iter().map(|event| format!("    succeeds on E{event}\n")),
            );
            script.extend(point.fails_on.iter().map(|event| format!("    fails on E{event}\n")));
            script.extend(
                point.subquest.iter().map(|subquest| format!("    subquest {}\n", subquest.name)),
            );
            script.extend((point.times > 1).then(|| format!("    times {}\n", point.times)));
            script += if point.not_early { "    not early }\n" } else { "  }\n" };
        }
        let subquests = self.points.iter().flat_map(|point| &point.subquest);
        subquests.fold(script + "}\n", |script, subquest| script + &subquest.script())
    }
}
