#nullable enable
using System;
using System.Collections.Generic;
using System.Text;

namespace Sayso.Interop
{
    /// <summary>Strings to and from C's.</summary>
    internal static unsafe class Utf8
    {
        /// <summary>How many bytes of stack to give <see cref="Encode"/>.</summary>
        public const int Room = 256;

        private const int MostNames = 16384;
        private static readonly UTF8Encoding Strict = new(false, true);
        private static readonly Dictionary<ulong, (byte[] Bytes, string Text)> Names = new();

        /// <summary>With a NUL, and in <paramref name="room"/> if it fits.</summary>
        public static Span<byte> Encode(string text, string name, Span<byte> room = default)
        {
            if ((text ?? throw new ArgumentNullException(name)).AsSpan().IndexOf('\0') >= 0)
            {
                throw new ArgumentException("It must not hold a NUL.", name);
            }
            int length = Strict.GetByteCount(text);
            var bytes = length < room.Length ? room : new byte[length + 1];
            bytes[Strict.GetBytes(text.AsSpan(), bytes)] = 0;
            return bytes;
        }

        /// <summary>Null gives an empty span, which <c>fixed</c> makes a null pointer.</summary>
        public static Span<byte> EncodeOptional(string? text, string name) => text is null ? default : Encode(text, name);

        public static ReadOnlySpan<byte> Bytes(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0)
            {
                length++;
            }
            return new ReadOnlySpan<byte>(text, length);
        }

        public static string Decode(byte* text) => Decode(Bytes(text));

        public static string Decode(ReadOnlySpan<byte> bytes) => bytes.IsEmpty ? "" : Encoding.UTF8.GetString(bytes);

        /// <summary>Writes the whole characters that fit, then NULs in any gap, and gives the full length.</summary>
        public static int Decode(ReadOnlySpan<byte> bytes, Span<char> destination)
        {
            int length = Length(bytes), end = bytes.Length;
            if (length > destination.Length)
            {
                destination.Clear();
                end = 0;
                for (int units = 0; (units += Units(bytes[end])) <= destination.Length;)
                {
                    end++;
                }
            }
            if (end > 0)
            {
                Encoding.UTF8.GetChars(bytes[..end], destination);
            }
            return length;
        }

        /// <summary>A string that is made once and kept, for what a game reads again and again.</summary>
        public static string Name(byte* text) => Name(Bytes(text));

        public static string Name(ReadOnlySpan<byte> bytes)
        {
            ulong hash = 0;
            foreach (byte next in bytes)
            {
                hash = unchecked((hash ^ next) * 0x100000001B3);
            }
            lock (Names)
            {
                if (!Names.TryGetValue(hash, out var kept) || !bytes.SequenceEqual(kept.Bytes))
                {
                    if (Names.Count == MostNames)
                    {
                        Names.Clear();
                    }
                    Names[hash] = kept = (bytes.ToArray(), Decode(bytes));
                }
                return kept.Text;
            }
        }

        private static int Length(ReadOnlySpan<byte> bytes) => bytes.IsEmpty ? 0 : Encoding.UTF8.GetCharCount(bytes);

        /// <summary>How many UTF-16 units the character that starts with this byte has.</summary>
        private static int Units(byte first) => first >= 0xF0 ? 2 : (first & 0xC0) == 0x80 ? 0 : 1;
    }
}
