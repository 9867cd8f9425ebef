using System;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Sayso;

namespace Tests
{
    internal static class Layout
    {
        /// <summary>Binds every function, and prints C that compiles only if C lays each struct out as C# does.</summary>
        public static void Print()
        {
            var types = typeof(Library).Assembly.GetTypes();
            Marshal.PrelinkAll(types.Single(type => type.Name == "Native"));
            Console.WriteLine("#include <sayso.h>");
            foreach (var type in types.Where(type => type.IsValueType && type.Name.StartsWith("sayso_", StringComparison.Ordinal)))
            {
                var fields = type.GetFields(BindingFlags.Public | BindingFlags.Instance);
                var claims = fields.Select(field => $"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)}");
                if (fields.Length > 0)
                {
                    Console.WriteLine($"_Static_assert(sizeof({type.Name}) == {Marshal.SizeOf(type)} && {string.Join(" && ", claims)}, \"\");");
                }
            }
        }
    }
}
