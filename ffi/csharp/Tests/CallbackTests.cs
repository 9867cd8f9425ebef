using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using Sayso;
using static Tests.Expect;

namespace Tests
{
    internal static class CallbackTests
    {
        public static void TheHostAnswersAndWatches()
        {
            var it = new Scene();
            var (runtime, light, seen) = (it.Runtime, it.Runtime.GetKey("light"), new List<string>());
            runtime.SetHost(new Host
            {
                Test = (name, moment) => moment.GetName(name) == "CanSee" && moment.Speaker == it.Ilse ? moment.GetFact(light).Number > 0 : null,
                InEarshot = (speaker, listener) => speaker < listener,
                Notice = (kind, message) => seen.Add($"{kind} {message.ToString()}"),
                Trace = (moment, outcome) => seen.Add($"{moment.GetName(moment.Concept)} {moment.SpeakerId} {outcome.Kind} {moment.Explain()}"),
            });
            // C has only their addresses.
            GC.Collect();
            Same(it.Raise("Idle", it.Fact("light", 0)).Kind, OutcomeKind.Silence);
            runtime.Raise(it.Bram, runtime.GetConcept("Idle"));
            Holds(seen[0], "UnknownTest");
            Holds(seen[0], "CanSee");
            runtime.SetTracing(true);
            it.Say("Idle", it.Fact("light", 1));
            Holds(seen[1], "Idle 1 Spoken");
            Holds(seen[1], "Wave");
            True(runtime.IsHeard(it.Ilse, it.Bram) && !runtime.IsHeard(it.Bram, it.Ilse));
            runtime.SetHost(new Host { InEarshotNearby = (_, _) => false });
            True(!runtime.IsHeard(it.Ilse, it.Bram));
            runtime.SetHost(null);
            True(runtime.IsHeard(it.Bram, it.Ilse));
        }

        public static void AnExceptionWaitsUntilTheCallIsDone()
        {
            var it = new Scene();
            var planted = new FormatException();
            it.Runtime.SetTracing(true);
            foreach (var (host, call) in new (Host, Action)[]
            {
                (new() { Notice = (_, _) => throw planted }, () => it.Raise("Idle")),
                (new() { Test = (_, _) => throw planted }, () => it.Runtime.Explain(it.Ilse, it.Runtime.GetConcept("Idle"))),
                (new() { InEarshot = (_, _) => throw planted }, () => it.Runtime.IsHeard(it.Ilse, it.Bram)),
                (new() { Test = (_, _) => throw planted, Trace = (moment, _) => throw new IOException(moment.DumpFacts()) }, () => it.Raise("Idle")),
                (new() { Trace = (_, _) => throw planted }, () => it.Raise("OnHit")),
            })
            {
                it.Runtime.SetHost(host);
                Same(Throws<FormatException>(call), planted);
            }
            Same(it.Runtime.GetText(it.Next(CueKind.Started)), "Ow.");
        }

        public static void ACallbackCannotChangeOrDisposeItsRuntime()
        {
            var it = new Scene();
            foreach (var mistake in new Action[] { it.Runtime.Dispose, () => it.Runtime.Advance(1), () => it.Runtime.SetHost(null), it.Runtime.StopRecording })
            {
                it.Runtime.SetHost(new Host
                {
                    Test = (_, _) =>
                    {
                        mistake();
                        return true;
                    },
                });
                Refused(ErrorCode.InCallback, "callback", () => it.Raise("Idle"));
            }
            it.Say("OnHit");
        }

        public static void AStreamThatFailsEndsItsLog()
        {
            var it = new Scene();
            var full = new MemoryStream(new byte[1 << 12]);
            it.Runtime.StartRecording(full);
            Throws<NotSupportedException>(() =>
            {
                for (int i = 0; i < 10_000; i++)
                {
                    it.Raise("Hum", it.Fact("count", i));
                }
            });
            full.Position = 0;
            it.Runtime.Advance(10);
            it.Runtime.StopRecording();
            Same(full.Position, 0);
        }

        public static void HooksAreReplacedOnceNothingIsAlive()
        {
            var seen = new List<string>();
            var hooks = new Hooks { Log = (level, message) => seen.Add($"{level} {message.ToString()}"), BeginZone = seen.Add, EndZone = seen.Add };
            Library.SetHooks(hooks);
            var it = new Scene();
            Holds(string.Join(" ", seen), "mount");
            Database.CompileFile("rules/odd.say");
            Throws<SaysoException>(() => it.Runtime.Unmount(default));
            Holds(seen[seen.Count - 1], "Error sayso_runtime_unmount");
            Throws<InvalidOperationException>(() => Library.SetHooks(null));

            Library.Shutdown();
            Throws<ObjectDisposedException>(() => it.Raise("OnHit"));
            seen.Clear();
            new Scene().Say("OnHit");
            Same(seen.Count, 0);
            Library.Shutdown();
            Library.SetHooks(new Hooks { Allocate = (_, _) => throw new FormatException(), Deallocate = (_, _, _) => { } });
            Throws<FormatException>(() => _ = new SaysoRuntime());
        }

        public static void TheFinalizerFreesARuntimeThatItsHostHolds()
        {
            // On a thread that ends, since Mono takes any word on a stack for a reference.
            var thread = new Thread(() =>
            {
                var it = new Scene();
                it.Runtime.SetHost(new Host { Test = (_, moment) => moment.Speaker == it.Ilse });
                it.Say("Idle");
            });
            thread.Start();
            thread.Join();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            // It throws if anything is alive.
            Library.SetHooks(null);
        }
    }
}
