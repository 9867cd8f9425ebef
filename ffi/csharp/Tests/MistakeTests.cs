using System;
using System.IO;
using Sayso;
using static Tests.Expect;

namespace Tests
{
    internal static class MistakeTests
    {
        public static void ErrorsCarrySaysosMessages()
        {
            var it = new Scene(new RuntimeConfig { Speakers = 2 });
            Refused(ErrorCode.Full, "(3 are needed)", () => it.Runtime.AddSpeaker(3, "odo"));
            Refused(ErrorCode.File, "nowhere/é.saydb", () => Database.OpenFile("nowhere/é.saydb"));
            Refused(ErrorCode.Damaged, "sayso_database_open", () => Database.Open(default));
            Refused(ErrorCode.Damaged, "sayso_pack_open", () => LanguagePack.Open(new byte[99]));
            Refused(ErrorCode.Compile, "bad.say:2", () => Database.CompileText("bad.say", "rule A {\n critera x=1 }"));
            Refused(ErrorCode.Stale, "speaker", () => it.Runtime.Raise(default, it.Runtime.GetConcept("OnHit")));
            Throws<ArgumentException>(() => it.Runtime.SetFact(it.Ilse, default, 1));
            Throws<ArgumentException>(() => it.Raise("OnHit", new Fact(default, 1)));
            Throws<SaysoException>(() => it.Runtime.ClearFacts(default));
            Throws<ArgumentException>(() => it.Runtime.GetText(default));
            Throws<SaysoException>(() => default(Moment).DumpFacts());
        }

        public static void TheCompilersWarningsComeWithTheDatabase()
        {
            using var warned = Database.CompileText("a.say", "rule A { concept A\n line a \"A.\" weight=3 }");
            Holds(warned.Warnings, "a.say:2");
            Holds(warned.Warnings, "[option-as-field]");
            using var clean = Database.CompileText("a.say", "rule A { concept A line a \"A.\" }");
            Same(clean.Warnings, "");
        }

        public static void AKeptCueWhoseValuesAreGoneGivesNoWrongSubtitle()
        {
            var (it, german) = (new Scene(), Scene.German());
            it.Raise("Count", it.Fact("purse", 3.0), it.Fact("rich", false));
            var cue = it.Next(CueKind.Started);
            Holds(german.GetSubtitle(it.Runtime, cue), "3");
            it.Runtime.Advance(10);
            it.Say("Hum");
            Refused(ErrorCode.Stale, "already over", () => german.GetSubtitle(it.Runtime, cue));
        }

        public static void AFrameWithFullCuesGoesOnAndCatchesUp()
        {
            var it = new Scene(new RuntimeConfig { Cues = 3 });
            it.Raise("OnHit", it.Fact("health", 0.1f));
            True(!it.Runtime.Advance(1.5));
            string said = "";
            for (int frame = 0; frame < 3; frame++)
            {
                it.Runtime.Advance(0);
                while (it.Runtime.Poll(out var cue))
                {
                    said += cue.Kind == CueKind.Started ? it.Runtime.GetText(cue) : " ";
                }
            }
            Same((said, it.Runtime.Advance(0)), ("One more and I'm done. Lean on me.", true));
        }

        public static void BadArgumentsNeverReachTheLibrary()
        {
            var runtime = new SaysoRuntime();
            Throws<ArgumentNullException>(() => runtime.GetKey(null!));
            Throws<ArgumentNullException>(() => runtime.GetKey(default(KeyName)));
            Throws<ArgumentNullException>(() => runtime.Mount(null!));
            Throws<ArgumentException>(() => runtime.GetWord("a\0b"));
            Throws<ArgumentException>(() => runtime.GetWord("\ud800"));
            Throws<ArgumentException>(() => runtime.StartRecording(new MemoryStream(new byte[1], writable: false)));
            Throws<ArgumentOutOfRangeException>(() => runtime.Advance(TimeSpan.FromTicks(-1)));
            Throws<ArgumentOutOfRangeException>(() => runtime.Advance(double.NaN));
            Throws<ArgumentOutOfRangeException>(() => runtime.Advance(double.PositiveInfinity));
            Throws<ArgumentOutOfRangeException>(() => new RuntimeConfig().Cues = -1);
            Same(runtime.Now, TimeSpan.Zero);
        }

        public static void WhatIsGoneIsNeverRead()
        {
            var it = new Scene();
            var (cue, german) = (it.Say("OnHit"), Scene.German());
            Same((it.Rules.Name, it.Rules.Checksum), ("main", Database.OpenFile("main.saydb").Checksum));
            it.Rules.Dispose();
            it.Rules.Dispose();
            Throws<ObjectDisposedException>(() => it.Runtime.Mount(it.Rules));
            Same(it.Runtime.GetText(cue), "Ow.");
            it.Runtime.Unmount(it.Mount);
            Same((it.Runtime.GetText(cue), german.GetSubtitle(it.Runtime, cue)), ("", ""));
            Same((it.Runtime.GetLineName(cue.LineId), it.Runtime.GetRuleName(cue.RuleId)), (null, null));

            var pack = LanguagePack.Open(File.ReadAllBytes("main.de.saylang"));
            german.Mount(pack);
            Throws<ObjectDisposedException>(() => german.Mount(pack));
            it.Runtime.StartRecordingLatest(1 << 16);
            it.Runtime.Dispose();
            Throws<ObjectDisposedException>(() => it.Runtime.GetText(cue));
            Throws<ObjectDisposedException>(() => it.Runtime.GetLatestLog());
            Throws<ObjectDisposedException>(() => it.Runtime.Story.Update());
        }
    }
}
