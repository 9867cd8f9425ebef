using System;
using System.Collections.Generic;
using System.IO;
using System.Threading.Tasks;
using Sayso;

namespace Party
{
    /// <summary>The game's own lasting ids, by which saves know the speakers.</summary>
    internal enum Member
    {
        Ilse = 1,
        Bram,
        Odo,
    }

    internal sealed class Game : IDisposable
    {
        private static readonly TimeSpan Frame = TimeSpan.FromTicks(TimeSpan.TicksPerSecond / 30);
        private readonly Languages languages = new();
        private readonly Audio audio = new();
        private readonly Dictionary<string, byte[]> regionSaves = new();
        private SaysoRuntime runtime;
        private (Concept Arrive, Concept Found, Word Coin, FactKey Object, FactKey Stamina, FactKey Visits) ids;
        private Task<(string Name, Database Rules, LanguagePack French)>? loading;
        private string region = "";
        private Mount mount;

        public Game()
        {
            using var french = OpenPack("base");
            languages.Mount(french);
            runtime = StartRuntime();
            runtime.AddSpeaker((ulong)Member.Ilse, "ilse");
            runtime.AddSpeaker((ulong)Member.Bram, "bram");
            runtime.AddSpeaker((ulong)Member.Odo, "odo");
        }

        /// <summary>Starts to read a region on another thread, while the party is still in this one.</summary>
        public void Approach(string next) => loading = Task.Run(() => (next, OpenRules(next), OpenPack(next)));

        /// <summary>Swaps regions. The facts of the one that is left are kept for the next visit.</summary>
        public void CrossBorder()
        {
            if (!mount.IsNone)
            {
                regionSaves[region] = runtime.SaveRegion(mount);
                runtime.Unmount(mount);
                languages.Unmount(region);
            }
            var next = loading!.Result;
            using (next.Rules)
            {
                (region, mount) = (next.Name, runtime.Mount(next.Rules));
            }
            languages.Mount(next.French);
            if (regionSaves.TryGetValue(region, out byte[]? save))
            {
                runtime.LoadRegion(mount, save);
            }
            CountVisit();
            Console.WriteLine($"-- {region}");
            runtime.Raise(SpeakerOf(Member.Ilse), ids.Arrive);
        }

        public void SetStamina(Member member, float stamina) => runtime.SetFact(SpeakerOf(member), ids.Stamina, stamina);

        public void FindCoin(Member member) => runtime.Raise(SpeakerOf(member), ids.Found, new Fact(ids.Object, ids.Coin));

        public void RunFor(int seconds)
        {
            for (var passed = TimeSpan.Zero; passed.TotalSeconds < seconds; passed += Frame)
            {
                // A raise since the last frame may have cut off a line whose sound is just ending.
                HandleCues();
                while (audio.TryTakeFinished(runtime.Now, out var finished))
                {
                    runtime.EndLine(finished);
                }
                runtime.Advance(Frame);
                HandleCues();
            }
        }

        public void Save(string path)
        {
            // A cue left in the save would start its line a second time after the load.
            HandleCues();
            File.WriteAllBytes(path, runtime.Save());
            Console.WriteLine("-- saved");
        }

        /// <summary>Starts afresh, as the next session would: databases first, then the save.</summary>
        public void Load(string path)
        {
            audio.StopAll();
            runtime.Dispose();
            runtime = StartRuntime();
            using var rules = OpenRules(region);
            mount = runtime.Mount(rules);
            runtime.Load(File.ReadAllBytes(path));
            Console.WriteLine("-- loaded");
            EachLineInProgress(Handle);
        }

        /// <summary>There is no pack for Canada, so "fr-CA" falls back on "fr".</summary>
        public void SetSubtitles(string language)
        {
            languages.SetSubtitles(language);
            Console.WriteLine($"-- subtitles in {language}");
            EachLineInProgress(Show);
        }

        public void SetVoices(string language)
        {
            languages.SetVoice(language);
            Console.WriteLine($"-- voices in {language}");
        }

        public void Dispose()
        {
            runtime.Dispose();
            languages.Dispose();
        }

        private static Database OpenRules(string name) => Database.OpenFile($"{name}.saydb");

        private static LanguagePack OpenPack(string name) => LanguagePack.Open(File.ReadAllBytes($"{name}.fr.saylang"));

        private SaysoRuntime StartRuntime()
        {
            var started = new SaysoRuntime(new RuntimeConfig { Seed = 7, Speakers = 8, LineEnds = LineEnds.Reported });
            using var rules = OpenRules("base");
            started.Mount(rules);

            // Looked up once. They stay good as regions come and go.
            ids = (started.GetConcept("Arrive"), started.GetConcept("Found"), started.GetWord("coin"),
                started.GetKey("object"), started.GetKey("stamina"), started.GetKey("visits"));
            return started;
        }

        private Speaker SpeakerOf(Member member) =>
            runtime.TryFindSpeaker((ulong)member, out var speaker) ? speaker : throw new InvalidOperationException($"{member} has gone.");

        private void CountVisit()
        {
            Span<Fact> facts = stackalloc Fact[1];
            float visits = runtime.GetFacts(mount, facts) > 0 ? facts[0].Value.Number ?? 0 : 0;
            runtime.SetFact(mount, ids.Visits, visits + 1);
        }

        private void EachLineInProgress(Action<Cue> action)
        {
            for (var member = Member.Ilse; member <= Member.Odo; member++)
            {
                if (runtime.TryGetCurrentLine(SpeakerOf(member), out var cue))
                {
                    action(cue);
                }
            }
        }

        private void HandleCues()
        {
            while (runtime.Poll(out var cue))
            {
                Handle(cue);
            }
        }

        private void Handle(Cue cue)
        {
            if (cue.Kind == CueKind.Started)
            {
                Show(cue);
                audio.Play(cue, runtime.GetText(cue));
            }
            else if (cue.Kind == CueKind.Stopped)
            {
                audio.Stop(cue.Ticket);
            }
        }

        private void Show(Cue cue)
        {
            // This game keeps each language's recordings in a folder, under the same names.
            string folder = languages.TryGetVoice(runtime, cue, out var voice) ? voice.Language : "en";
            string? sound = runtime.TryGetField(cue, "sound", out var field) ? field.Text : "silent";
            string subtitle = languages.GetSubtitle(runtime, cue);
            Console.WriteLine(FormattableString.Invariant(
                $"{cue.Time.TotalSeconds,5:F1} {runtime.GetName(cue.SpeakerName)}: {subtitle} [{folder}/{sound}]"));
        }
    }
}
