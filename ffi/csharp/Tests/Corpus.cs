using System;
using System.Globalization;
using System.IO;
using System.Linq;
using Sayso;

namespace Tests
{
    internal static class Corpus
    {
        /// <summary>Each line of a game's queries.tsv must get the score and the rules on that line of expected.tsv.</summary>
        public static void Check(string folder)
        {
            using var runtime = new SaysoRuntime(new RuntimeConfig { Names = 1 << 16 });
            using var rules = Database.CompileFile(Path.Combine(folder, "scripts/talker/response_rules.txt"));
            runtime.Mount(rules);
            string[] queries = File.ReadAllLines(Path.Combine(folder, "queries.tsv"));
            string[] answers = File.ReadAllLines(Path.Combine(folder, "expected.tsv"));
            Expect.Same((queries.Length, answers.Length), (4000, 4000));
            var ties = new Rule[256];
            for (int i = 0; i < queries.Length; i++)
            {
                var facts = queries[i].Split('\t').Select(fact => fact.Split('=', 2))
                    .Select(pair => new Fact(runtime.GetKey(pair[0]), runtime.ParseValue(pair[1]))).ToArray();
                int count = runtime.Match(default, default, facts, ties, out long score);
#pragma warning disable CA1308 // The answers are in lower case.
                var names = ties.Take(count).Select(rule => runtime.GetName(rule).ToLowerInvariant()).OrderBy(name => name, StringComparer.Ordinal);
#pragma warning restore CA1308
                Expect.Same((i + 1, $"{(score / 1000.0).ToString(CultureInfo.InvariantCulture)}\t{string.Join(",", names)}"), (i + 1, answers[i]));
            }
            Console.WriteLine($"{Path.GetFileName(folder)}: all {queries.Length} answers are right");
        }
    }
}
