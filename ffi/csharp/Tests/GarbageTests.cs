using System;
using System.IO;
using Sayso;
using static Tests.Expect;

namespace Tests
{
    internal static class GarbageTests
    {
        public static void AFrameMakesNone()
        {
            int zones = 0, callbacks = 0, started = 0, spawned = 0;
            Library.SetHooks(new Hooks { BeginZone = _ => zones++, EndZone = _ => zones++ });
            var it = new Scene(new RuntimeConfig { Listeners = 16, LineEnds = LineEnds.Reported });
            var (runtime, german) = (it.Runtime, Scene.German());
            runtime.SetHost(new Host
            {
                Test = (name, moment) => moment.GetName(name).Length > 0 && ++callbacks > 0,
                InEarshot = (_, _) => ++callbacks > 0,
                Notice = (_, message) => callbacks += message.Length,
                Trace = (_, _) => callbacks++,
            });
            runtime.SetTracing(true);
            it.StartDirector();
            runtime.Director.Report(1, PlayerReport.Moved, 5);
            runtime.StartRecording(new MemoryStream(1 << 22));
            string[] concepts = { "OnHit", "Idle", "Count", "Hum", "Sing" };
            var (text, fields, listeners, points, ties) = (new char[64], new PayloadField[4], new Listener[4], new QuestPoint[4], new Rule[4]);
            var spawns = new SpawnRequest[8];
            Ticket playing = default;

            void Frame(int number)
            {
                var concept = runtime.GetConcept(concepts[number % concepts.Length]);
                runtime.SetPosition(it.Bram, number, 0, 0);
                runtime.SetFact(it.Ilse, runtime.GetKey("health"), number % 4 / 4f);
                if (number % 3 == 0 && !playing.IsNone)
                {
                    runtime.EndLine(playing);
                }
                runtime.Raise(it.Ilse, concept, new Fact(runtime.GetKey("purse"), number));
                runtime.Match(it.Ilse, concept, default, ties, out _);
                runtime.Story.Event(runtime.GetConcept("Killed"));
                runtime.Story.GetPoints("Rats", points);
                runtime.Advance(0.25);
                runtime.Story.Update();
                spawned += runtime.Director.GetSpawns(spawns);
                while (runtime.Poll(out var cue))
                {
                    if (cue.Kind == CueKind.Started)
                    {
                        (playing, started) = (cue.Ticket, started + 1);
                        runtime.GetText(cue, text);
                        runtime.GetFieldText(cue, "sound", text);
                        runtime.GetName(cue.SpeakerName);
                        runtime.GetLineName(cue.LineId);
                        runtime.GetPayload(cue, fields);
                        runtime.GetListeners(cue, listeners);
                        german.GetSubtitle(runtime, cue, text, it.Bram);
                        german.TryGetVoice(runtime, cue, out _);
                        german.TranslateName(runtime, "Tollman");
                    }
                }
            }

            long Garbage(int first, int count)
            {
                (zones, callbacks, started) = (0, 0, 0);
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int number = first; number < first + count; number++)
                {
                    Frame(number);
                }
                return GC.GetAllocatedBytesForCurrentThread() - before;
            }

            // These make each name's string, which shows that the count works.
            True(Garbage(0, 500) > 0);
            Same(Garbage(500, 2000), 0);
            True(zones > 2000 && callbacks > 500 && started > 300 && spawned > 0);
        }
    }
}
