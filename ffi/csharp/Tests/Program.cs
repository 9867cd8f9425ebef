// Runs every test, or those named, in a folder that .ci/csharp has filled. "corpus FOLDER..." checks
// shipped games' answers, and "layout" prints C that asserts each struct's layout.
using System;
using System.Linq;
using System.Reflection;
using Sayso;
using Tests;

switch (args.FirstOrDefault())
{
    case "corpus":
        Array.ForEach(args.Skip(1).ToArray(), Corpus.Check);
        break;
    case "layout":
        Layout.Print();
        break;
    default:
        var tests = typeof(Expect).Assembly.GetTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Where(test => args.Length == 0 || args.Contains(test.Name))
            .ToArray();
        int failed = 0;
        foreach (var test in tests)
        {
            try
            {
                test.Invoke(null, null);
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"{test.Name} failed: {failure.InnerException}");
                failed++;
            }
            Library.Shutdown();
        }
        Console.WriteLine($"{tests.Length - failed} of {tests.Length} tests passed");
        return failed == 0 && tests.Length > 0 ? 0 : 1;
}
return 0;
