#nullable enable
using System;

namespace Sayso.Interop
{
    /// <summary>Marks a static method that C calls. IL2CPP and Mono's AOT compiler know it by its name.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) => Type = type;

        public Type Type { get; }
    }
}
