// Stand-ins for the little of Unity that the sample uses.
using System;
using System.Collections.Generic;

namespace UnityEngine
{
    public class MonoBehaviour
    {
    }

    internal static class Time
    {
        public static float deltaTime => 1 / 60f;
    }

    internal static class Debug
    {
        public static List<object> Console { get; } = new();

        public static void Log(object message) => Console.Add(message);

        public static void LogWarning(object message) => Console.Add(message);
    }

    internal sealed class TextAsset
    {
        public TextAsset(byte[] contents) => bytes = contents;

        public byte[] bytes { get; }
    }

    [AttributeUsage(AttributeTargets.Field)]
    internal sealed class SerializeFieldAttribute : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.Field)]
    internal sealed class TooltipAttribute : Attribute
    {
        public TooltipAttribute(string tooltip) => Tooltip = tooltip;

        public string Tooltip { get; }
    }
}
