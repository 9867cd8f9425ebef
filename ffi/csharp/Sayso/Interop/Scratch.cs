#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Sayso.Interop
{
    /// <summary>Each thread's room for what sayso writes. It is good until the next is taken.</summary>
    internal static unsafe class Scratch
    {
        [ThreadStatic]
        private static ulong[]? room;

        public static Span<T> Take<T>(int count)
            where T : unmanaged
        {
            int words = checked((int)(((long)count * sizeof(T) / sizeof(ulong)) + 1));
            if (room is null || room.Length < words)
            {
                room = new ulong[Math.Max(words, 1024)];
            }
            return MemoryMarshal.Cast<ulong, T>(room.AsSpan())[..count];
        }

        /// <summary>Room for a first try at a text.</summary>
        public static Span<byte> Text() => Take<byte>(4096);

        /// <summary>Cuts <paramref name="text"/> to what was written; or makes it longer, and is false.</summary>
        public static bool Fits(int status, in nuint count, ref Span<byte> text)
        {
            int needed = Native.CheckList(status, count);
            bool fits = needed <= text.Length;
            text = fits ? text[..Math.Max(needed - 1, 0)] : Take<byte>(needed);
            return fits;
        }

        /// <summary>Converts as many of the <paramref name="count"/> items as fit, and gives that count.</summary>
        public static int Convert<TRaw, T>(Span<TRaw> items, int count, Span<T> destination, Func<TRaw, T> convert)
        {
            for (int i = 0; i < Math.Min(count, destination.Length); i++)
            {
                destination[i] = convert(items[i]);
            }
            return count;
        }
    }
}
