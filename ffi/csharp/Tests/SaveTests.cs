using System;
using System.Collections.Generic;
using System.IO;
using System.Threading.Tasks;
using Sayso;
using static Tests.Expect;

namespace Tests
{
    internal static class SaveTests
    {
        public static void ASaveCarriesOnInAnotherRuntime()
        {
            var it = new Scene();
            it.Runtime.SetFact(it.Ilse, it.Runtime.GetKey("health"), 0.1f);
            it.Say("OnHit");
            it.Runtime.Advance(0.5);
            var (save, snapshot) = (it.Runtime.Save(), it.Runtime.TakeSnapshot(SaveOptions.NoFacts));
            it.Runtime.Dispose();
            foreach (var (bytes, facts) in new[] { (save, 1), (Task.Run(snapshot.Encode).Result, 0) })
            {
                var next = new Scene();
                Same(next.Runtime.Load(bytes), "");
                True(next.Runtime.TryFindSpeaker(1, out var ilse) && !next.Runtime.TryFindSpeaker(9, out _));
                Same((next.Runtime.GetFacts(ilse, default), next.Runtime.Now.TotalSeconds), (facts, 0.5));
                True(next.Runtime.TryGetCurrentLine(ilse, out var cue) && !next.Runtime.TryGetCurrentLine(next.Bram, out _));
                Same(next.Runtime.GetLineName(cue.LineId), "down_01");
                next.Runtime.Advance(1);
                Same(next.Runtime.GetText(next.Next(CueKind.Started)), "Lean on me.");
            }
            Holds(new SaysoRuntime().Load(save), "main");
            Refused(ErrorCode.Damaged, "sayso_load", () => new SaysoRuntime().Load(save.AsSpan(0, save.Length - 1)));
        }

        public static void SpeakersAndRegionsLeaveAndReturn()
        {
            var it = new Scene();
            var (runtime, rain) = (it.Runtime, it.Runtime.GetKey("rain"));
            runtime.SetMemory(it.Bram, rain, 4);
            byte[] bram = runtime.SaveSpeaker(it.Bram);
            runtime.RemoveSpeaker(it.Bram);
            var back = runtime.LoadSpeaker(bram);
            Same((runtime.GetSpeakerId(back), runtime.GetMemory(back, rain).Number), (2ul, 4f));

            runtime.SetFact(it.Mount, rain, 1);
            byte[] region = runtime.SaveRegion(it.Mount);
            runtime.Unmount(it.Mount);
            var (mount, mounts) = (runtime.Mount(it.Rules), new Mount[2]);
            runtime.LoadRegion(mount, region);
            runtime.Reload(mount, Database.CompileText("main.say", "rule New { concept OnHit\n criteria rain=1\n line new_01 \"Wet.\" }"));
            Same((runtime.GetMounts(mounts), mounts[0], runtime.GetText(it.Say("OnHit"))), (1, mount, "Wet."));
            runtime.Advance(10);
            runtime.SetPlace(mount, runtime.GetWord("marsh"));
            Same(it.Raise("OnHit").Kind, OutcomeKind.Silence);
        }

        public static void LogsSayWhyALineDidNotPlay()
        {
            var it = new Scene();
            // .ci/csharp replays these two.
            using (var file = File.Create("whole.saylog"))
            {
                it.Runtime.StartRecording(file);
                it.Say("OnHit", it.Fact("health", 0.9f));
                it.Runtime.StartRecordingLatest(1 << 16);
            }
            it.Runtime.Advance(5);
            it.Say("OnHit", it.Fact("health", 0.8f));
            File.WriteAllBytes("latest.saylog", it.Runtime.GetLatestLog());
            it.Runtime.StopRecording();
            Throws<InvalidOperationException>(() => it.Runtime.GetLatestLog());
            Holds(SaysoRuntime.ExplainLog(File.ReadAllBytes("whole.saylog"), new[] { it.Rules }, "NearlyDown"), "0.9");
            Holds(SaysoRuntime.ExplainLog(File.ReadAllBytes("latest.saylog"), new[] { it.Rules }, "NearlyDown"), "0.8");
            Same(SaysoRuntime.ExplainLog(File.ReadAllBytes("whole.saylog"), new[] { it.Rules }, "Nobody"), null);

            var reasons = new List<Reason>();
            SaysoRuntime.ExplainLog(File.ReadAllBytes("latest.saylog"), new[] { it.Rules }, "NearlyDown", reasons);
            Same((reasons[0].Code, reasons[0].Subject, reasons[0].Detail, reasons[0].Time), ("query", "ilse", "OnHit", it.Runtime.Now));
            var found = reasons.Find(reason => reason.Code == "found");
            Same((found.Subject, found.Detail, found.Time), ("health", "0.8", null));
        }

        public static void ExplanationsNameRulesAndFacts()
        {
            var it = new Scene();
            var (runtime, onHit) = (it.Runtime, it.Runtime.GetConcept("OnHit"));
            runtime.SetFact(it.Ilse, runtime.GetKey("mood"), runtime.GetWord("grim"));
            Holds(runtime.Explain(it.Ilse, onHit), "Ouch");
            Holds(runtime.ExplainRule("NearlyDown", it.Ilse, onHit, new[] { it.Fact("health", 0.75f) }), "0.75");
            Same(runtime.ExplainRule("Nobody", it.Ilse, onHit), null);
            Holds(runtime.DumpFacts(it.Ilse), "grim");
        }
    }
}
