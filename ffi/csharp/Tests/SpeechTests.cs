using System;
using System.Linq;
using Sayso;
using static Tests.Expect;

namespace Tests
{
    internal static class SpeechTests
    {
        public static void ACueHasItsLineAndPayload()
        {
            var it = new Scene(new RuntimeConfig { Listeners = 8 });
            var runtime = it.Runtime;
            runtime.SetKnownAs(it.Ilse, default, "a woman");
            runtime.Advance(1 / 60.0);
            var cue = it.Say("OnHit", it.Fact("attacker", it.Bram));
            Same((cue.Speaker, cue.SpeakerId, cue.Time.Ticks, cue.Duration, cue.StopReason), (it.Ilse, 1ul, 166670L, TimeSpan.FromSeconds(1), null));
            Same((runtime.GetText(cue), runtime.GetName(cue.SpeakerName), runtime.GetName(cue.Concept)), ("Ow.", "ilse", "OnHit"));
            Same((runtime.GetRuleName(cue.RuleId), runtime.GetLineName(cue.LineId)), ("Ouch", "ouch_01"));

            var fields = new PayloadField[4];
            Same(runtime.GetPayload(cue, fields), 3);
            Same(fields.Single(field => field.Name == "by").Value.Speaker, it.Bram);
            True(runtime.TryGetField(cue, "volume", out var volume) && volume.Text is null && volume.Value == 0.5f);
            True(runtime.TryGetField(cue, "sound", out var sound) && sound.Text == "ow.wav" && sound.Value.IsMissing);
            True(!runtime.TryGetField(cue, "colour", out _));
            var listeners = new Listener[2];
            Same(runtime.GetListeners(cue, listeners), 1);
            Same((listeners[0].Speaker, listeners[0].SpeakerId, listeners[0].KnowsAs), (it.Bram, 2ul, "a woman"));
            Same(runtime.GetKnownAs(it.Ilse, it.Bram), "a woman");
        }

        public static void ReportsEndLinesAndALateOneIsNoError()
        {
            var it = new Scene(new RuntimeConfig { LineEnds = LineEnds.Reported });
            var runtime = it.Runtime;
            foreach (var (report, reason) in new (Func<Ticket, bool>, StopReason)[]
            {
                (runtime.EndLine, StopReason.Ended),
                (runtime.CutLine, StopReason.CutByGame),
                (runtime.FailLine, StopReason.AudioFailed),
                (ticket => runtime.SetLineDuration(ticket, TimeSpan.FromSeconds(1)), StopReason.Ended),
            })
            {
                var ticket = it.Say("OnHit").Ticket;
                True(runtime.IsBusy(it.Ilse) && !runtime.IsIdle && report(ticket));
                runtime.Advance(TimeSpan.FromSeconds(10));
                Same(it.Next(CueKind.Stopped).StopReason, reason);
                True(!report(ticket) && runtime.IsIdle);
            }
            var beat = it.Say("Count", it.Fact("purse", 1)).Ticket;
            Refused(ErrorCode.Invalid, "", () => runtime.MovePointOfNoReturn(beat, 2));
            True(runtime.MovePointOfNoReturn(beat, 0.9f) && runtime.ReportPointOfNoReturn(beat));
        }

        public static void ABeatThatIsCutResumesUnlessItIsAbandoned()
        {
            foreach (bool abandons in new[] { false, true })
            {
                var it = new Scene();
                it.Runtime.CutLine(it.Say("Count").Ticket);
                it.Next(CueKind.Stopped);
                if (abandons)
                {
                    it.Runtime.AbandonTalk(it.Ilse);
                }
                it.Runtime.Advance(10);
                Same(it.Runtime.Poll(out _), !abandons);
            }
        }

        public static void FactsAndMemoryComeBack()
        {
            var it = new Scene();
            var (runtime, facts) = (it.Runtime, new Fact[2]);
            var (mood, calm) = (runtime.GetKey("mood"), runtime.GetWord("calm"));
            foreach (var owner in new[] { Owner.World, it.Ilse, it.Mount })
            {
                foreach (var value in new FactValue[] { -2.5f, calm, it.Bram })
                {
                    runtime.SetFact(owner, mood, value);
                    Same((runtime.GetFacts(owner, facts), facts[0].Key, facts[0].Value), (1, mood, value));
                }
                runtime.ClearFacts(owner);
                Same(runtime.GetFacts(owner, facts), 0);
            }
            runtime.SetMemory(it.Ilse, mood, calm, TimeSpan.FromSeconds(2));
            runtime.SetMemoryFor(it.Ilse, it.Bram, mood, 3);
            Same(runtime.GetMemory(it.Ilse, mood).Word, calm);
            runtime.Advance(3);
            Same((runtime.GetMemory(it.Ilse, mood), runtime.GetMemoryFor(it.Ilse, it.Bram, mood).Number), (FactValue.Missing, 3f));
            Same((runtime.ParseValue(""), runtime.ParseValue("1.5"), runtime.ParseValue("CALM")), ((FactValue)float.NaN, (FactValue)1.5f, (FactValue)calm));
            True(((FactValue)default(Word)).IsMissing && ((FactValue)default(Speaker)).IsMissing && (FactValue)it.Bram != runtime.GetWord("bram"));
            Same(runtime.GetName(mood), "mood");
        }

        public static void PositionsAndParkingDecideWhoHears()
        {
            var it = new Scene(new RuntimeConfig { Earshot = 10 });
            var runtime = it.Runtime;
            runtime.SetPosition(it.Ilse, 1, 2, 3);
            runtime.SetPosition(it.Bram, 1, 2, 14);
            True(!runtime.IsHeard(it.Ilse, it.Bram));
            runtime.ClearPosition(it.Bram);
            True(runtime.IsHeard(it.Ilse, it.Bram));
            runtime.SetParked(it.Ilse, true);
            Refused(ErrorCode.Parked, "parked", () => it.Raise("OnHit"));
            runtime.SetParked(it.Ilse, false);
            runtime.Stimulate(new[] { it.Bram }, runtime.GetConcept("OnHit"));
            runtime.ReportSafeMoment(it.Bram);
            runtime.Advance(0.9);
            Same(it.Next(CueKind.Started).Speaker, it.Bram);
        }

        public static void RulesSeeScenesConversationsAndPlaces()
        {
            var it = new Scene();
            var (runtime, fair) = (it.Runtime, it.Runtime.GetWord("fair"));
            runtime.OpenScene(fair);
            runtime.SetPlace(it.Ilse, runtime.GetWord("square"));
            var talk = runtime.BeginConversation(runtime.GetWord("rumours"), new[] { it.Ilse, it.Bram }, fair);
            Same(runtime.GetText(it.Say("Gossip")), "Have you heard?");
            runtime.CloseScene(fair);
            Refused(ErrorCode.Stale, "conversation", () => runtime.EndConversation(talk));
        }

        public static void ALimitOnVoicesDropsLines()
        {
            var it = new Scene();
            var runtime = it.Runtime;
            foreach (var limit in new Action<int?>[]
            {
                runtime.SetVoiceLimit,
                voices => runtime.SetVoiceLimit(runtime.GetConcept("OnHit"), voices),
                voices => runtime.SetVoiceLimit(it.Bram, voices),
            })
            {
                limit(0);
                Same(it.Raise("OnHit").Kind, OutcomeKind.Dropped);
                limit(null);
                it.Say("OnHit");
                runtime.Advance(10);
            }
        }

        public static void AShortSpanGetsWhatFitsAndTheFullCount()
        {
            var it = new Scene();
            var cue = it.Say("Sing");
            string[] starts = { "", "a", "aé", "aé日", "aé日\0", "aé日🎵", "aé日🎵z", "aé日🎵z?" };
            foreach (string start in starts)
            {
                char[] room = new string('?', start.Length).ToCharArray();
                Same((it.Runtime.GetText(cue, room), new string(room)), (6, start));
            }
            var speakers = new Speaker[1];
            Same((it.Runtime.GetSpeakers(speakers), speakers[0], it.Runtime.GetSpeakers(default)), (2, it.Ilse, 2));
            var ties = new Rule[1];
            Same((it.Runtime.Match(default, it.Runtime.GetConcept("Hum"), default, ties, out long score), score), (2, 1000L));
            Holds(it.Runtime.GetName(ties[0]), "Hum");
        }

        public static void LongTextsAndNamesAreWhole()
        {
            var it = new Scene();
            foreach (int length in new[] { 255, 256, 4095, 4096, 9000 })
            {
                string words = new('w', length);
                Same(it.Runtime.GetName(it.Runtime.GetWord(words)), words);
                var mount = it.Runtime.Mount(Database.CompileText("long.say", $"rule Long {{ concept Long\n line long_01 \"{words}\" }}"));
                var cue = it.Say("Long");
                Same((it.Runtime.GetText(cue), new Languages().GetSubtitle(it.Runtime, cue)), (words, words));
                it.Runtime.Unmount(mount);
                it.Runtime.Advance(10);
            }
        }

        public static void ExportedNamesKeepTheirSpelling()
        {
            var runtime = new SaysoRuntime();
            runtime.Mount(Database.CompileFile("rules/odd.say"));
            Same(runtime.GetName(runtime.GetKey(Odd.Keys.string_)), "string");
            Same(runtime.GetName(runtime.GetConcept(Odd.Concepts.tlk_idle)), "TLK_IDLE");
            Same(runtime.GetName(runtime.GetWord(Odd.Words.u1f3b5)), "🎵");
            Same((Odd.Words.say_x.Text, Odd.Words.caf_u00e9.Text, Odd.Concepts.Concepts_.Text), ("say \"x\" \\", "café", "Concepts"));
        }
    }
}
