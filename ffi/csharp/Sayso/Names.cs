#nullable enable
namespace Sayso
{
    /// <summary>The name of a key, as <c>sayso export header</c> writes it.</summary>
    public readonly struct KeyName
    {
        /// <summary>Wraps a name.</summary>
        public KeyName(string text) => Text = text;

        /// <summary>The name.</summary>
        public string Text { get; }

        /// <inheritdoc/>
        public override string ToString() => Text;
    }

    /// <summary>A word, as <c>sayso export header</c> writes it.</summary>
    public readonly struct WordName
    {
        /// <summary>Wraps a word.</summary>
        public WordName(string text) => Text = text;

        /// <summary>The word.</summary>
        public string Text { get; }

        /// <inheritdoc/>
        public override string ToString() => Text;
    }

    /// <summary>The name of a concept, as <c>sayso export header</c> writes it.</summary>
    public readonly struct ConceptName
    {
        /// <summary>Wraps a name.</summary>
        public ConceptName(string text) => Text = text;

        /// <summary>The name.</summary>
        public string Text { get; }

        /// <inheritdoc/>
        public override string ToString() => Text;
    }
}
