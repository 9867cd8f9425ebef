using System;
using System.Collections.Generic;
using System.IO;
using Sayso;

namespace Tests
{
    internal static class Expect
    {
        public static void Same<T>(T found, T wanted)
        {
            if (!EqualityComparer<T>.Default.Equals(found, wanted))
            {
                throw new InvalidOperationException($"found {found}, and wanted {wanted}");
            }
        }

        public static void True(bool found) => Same(found, true);

        public static void Holds(string? text, string part) => Same(text?.Contains(part, StringComparison.Ordinal) == true ? part : text, part);

        public static T Throws<T>(Action action)
            where T : Exception
        {
            try
            {
                action();
            }
            catch (T thrown)
            {
                return thrown;
            }
            throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
        }

        public static void Refused(ErrorCode code, string cause, Action action)
        {
            var refusal = Throws<SaysoException>(action);
            Same(refusal.Code, code);
            Holds(refusal.Message, cause);
        }
    }

    /// <summary>Two speakers and rules/main.say. All is disposed after each test.</summary>
    internal sealed class Scene
    {
        public Scene(RuntimeConfig? config = null)
        {
            Runtime = new SaysoRuntime(config);
            Mount = Runtime.Mount(Rules);
            (Ilse, Bram) = (Runtime.AddSpeaker(1, "ilse"), Runtime.AddSpeaker(2, "bram"));
        }

        public Database Rules { get; } = Database.Open(File.ReadAllBytes("main.saydb"));

        public SaysoRuntime Runtime { get; }

        public Mount Mount { get; }

        public Speaker Ilse { get; }

        public Speaker Bram { get; }

        public static Languages German()
        {
            var languages = new Languages();
            languages.Mount(LanguagePack.Open(File.ReadAllBytes("main.de.saylang")));
            languages.SetSubtitles("de-AT");
            languages.SetVoice("de");
            return languages;
        }

        public Fact Fact(string key, FactValue value) => new(Runtime.GetKey(key), value);

        public Outcome Raise(string concept, params Fact[] facts) => Runtime.Raise(Ilse, Runtime.GetConcept(concept), facts);

        public Cue Say(string concept, params Fact[] facts)
        {
            Expect.Same(Raise(concept, facts).Kind, OutcomeKind.Spoken);
            return Next(CueKind.Started);
        }

        public Cue Next(CueKind kind)
        {
            while (Runtime.Poll(out var cue))
            {
                if (cue.Kind == kind)
                {
                    return cue;
                }
            }
            throw new InvalidOperationException($"no line was {kind}");
        }

        /// <summary>Areas 0 to 9 in a line, with two players.</summary>
        public void StartDirector()
        {
            var level = new DirectorLevel(0, 9);
            level.AddArea(0, isSafe: true);
            for (uint area = 1; area < 10; area++)
            {
                level.AddArea(area);
                level.AddLink(area - 1, area, 20);
            }
            level.AddCache(70, 3, Runtime.GetWord("Supplies"));
            Runtime.Story.Sync();
            Runtime.Director.Start(level, new ulong[] { 1, 2 }, 5);
        }
    }
}
