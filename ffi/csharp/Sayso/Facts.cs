#nullable enable
using System;
using System.Globalization;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>A number, a word, a speaker, or missing. <c>default</c> is the number 0.</summary>
    public readonly struct FactValue : IEquatable<FactValue>
    {
        internal readonly sayso_value Raw;

        internal FactValue(sayso_value raw) => Raw = raw;

        private FactValue(uint word, uint bits) => Raw = new sayso_value { word = word, bits = bits };

        /// <summary>No value. Setting it removes a key, and in a query it leaves the key to the layers below.</summary>
        public static FactValue Missing => new(0, 0x7FC00000);

        /// <summary>Whether it has no value.</summary>
        public bool IsMissing => Raw.word == 0 && float.IsNaN(AsFloat);

        /// <summary>The number, if it is one.</summary>
        public float? Number => Raw.word == 0 && !IsMissing ? AsFloat : null;

        /// <summary>The word or the speaker's name, or else none.</summary>
        public Word Word => new(Raw.word);

        /// <summary>The speaker, or else none.</summary>
        public Speaker Speaker => Raw.word != 0 && Raw.bits != 0 ? new(((ulong)Raw.bits << 32) | Raw.word) : default;

        private float AsFloat => BitConverter.Int32BitsToSingle(unchecked((int)Raw.bits));

        /// <summary>A number. NaN is missing. Whole numbers are exact up to 16,777,216, so pass an id as a word.</summary>
        public static implicit operator FactValue(float number) => new(0, unchecked((uint)BitConverter.SingleToInt32Bits(number)));

        /// <summary>A number, rounded to a <c>float</c>.</summary>
        public static implicit operator FactValue(double number) => (float)number;

        /// <summary>1 or 0.</summary>
        public static implicit operator FactValue(bool truth) => truth ? 1f : 0f;

        /// <summary>A word. None is missing.</summary>
        public static implicit operator FactValue(Word word) => word.IsNone ? Missing : new(word.Id, 0);

        /// <summary>A concept, as the word that names it.</summary>
        public static implicit operator FactValue(Concept concept) => new Word(concept.Id);

        /// <summary>It is tested as the speaker's name, and followups find that very speaker by it. None is missing.</summary>
        public static implicit operator FactValue(Speaker speaker) =>
            speaker.IsNone ? Missing : new(unchecked((uint)speaker.Id), (uint)(speaker.Id >> 32));

        /// <summary>Whether they are the same.</summary>
        public static bool operator ==(FactValue left, FactValue right) => left.Equals(right);

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(FactValue left, FactValue right) => !left.Equals(right);

        /// <inheritdoc/>
        public bool Equals(FactValue other) => Number == other.Number && Word == other.Word && Speaker == other.Speaker;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is FactValue other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => Number is { } number && number != 0 ? number.GetHashCode() : Word.GetHashCode();

        /// <inheritdoc/>
        public override string ToString() =>
            IsMissing ? "missing" : Number?.ToString(CultureInfo.InvariantCulture) ?? (Speaker.IsNone ? Word.ToString() : Speaker.ToString());
    }

    /// <summary>A key and its value. Spans of them are read in place.</summary>
    public readonly struct Fact
    {
        internal readonly sayso_fact Raw;

        /// <summary>A number, a word or a speaker converts to the value.</summary>
        public Fact(FactKey key, FactValue value) => Raw = key.IsNone
            ? throw new ArgumentException("The key is not set. Get it from GetKey.", nameof(key))
            : new sayso_fact { key = key.Id, value = value.Raw };

        /// <summary>What it is about.</summary>
        public FactKey Key => new(Raw.key);

        /// <summary>What it says.</summary>
        public FactValue Value => new(Raw.value);

        /// <inheritdoc/>
        public override string ToString() => $"{Key} = {Value}";
    }

    /// <summary>Whose facts or memory are meant. A speaker or a mount converts to it.</summary>
    public readonly struct Owner
    {
        internal readonly sayso_owner Raw;

        private Owner(uint kind, ulong handle) => Raw = new sayso_owner { kind = kind, handle = handle };

        /// <summary>Its facts are seen in every query. Rules know its memory by keys that start with <c>world.</c></summary>
        public static Owner World => new(SAYSO_OWNER_WORLD, 0);

        /// <summary>Its facts are seen in its own queries.</summary>
        public static implicit operator Owner(Speaker speaker) => new(SAYSO_OWNER_SPEAKER, speaker.Id);

        /// <summary>Its facts are seen in every query while it is mounted. It has no memory.</summary>
        public static implicit operator Owner(Mount region) => new(SAYSO_OWNER_REGION, region.Id);
    }
}
