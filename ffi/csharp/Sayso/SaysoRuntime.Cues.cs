#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // Cues, and their texts and payloads.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>Takes the oldest cue. After each <see cref="Advance(double)"/>, call it until it is false.</summary>
        public bool Poll(out Cue cue)
        {
            var raw = new sayso_cue { size = (nuint)sizeof(sayso_cue) };
            bool found = Check(sayso_poll(Raw, &raw));
            cue = new(raw);
            return found;
        }

        /// <summary>Gives the line that a speaker is saying or about to say. After a load, it is what to play again.</summary>
        public bool TryGetCurrentLine(Speaker speaker, out Cue cue)
        {
            var raw = new sayso_cue { size = (nuint)sizeof(sayso_cue) };
            bool found = Check(sayso_speaker_current_line(Raw, speaker.Id, &raw));
            cue = new(raw);
            return found;
        }

        /// <summary>Gives a cue's words, with any values filled in. It must be the last cue polled, or its line in progress.</summary>
        public string GetText(in Cue cue) => Utf8.Decode(Text(cue.Given));

        /// <summary>Writes them with no garbage.</summary>
        public int GetText(in Cue cue, Span<char> text) => Utf8.Decode(Text(cue.Given), text);

        /// <summary>Gives one field of a cue's payload, on the same terms.</summary>
        public bool TryGetField(in Cue cue, string name, out PayloadField field)
        {
            bool found = Field(cue.Given, name, out var raw);
            field = found ? Keeping(new PayloadField(raw)) : default;
            return found;
        }

        /// <summary>Writes a field's text with no garbage. It is empty if the cue has no such text.</summary>
        public int GetFieldText(in Cue cue, string name, Span<char> text) =>
            Field(cue.Given, name, out var raw) ? Keeping(Utf8.Decode(Utf8.Bytes(raw.text), text)) : 0;

        /// <summary>Lists the fields of a cue's payload.</summary>
        public int GetPayload(in Cue cue, Span<PayloadField> fields)
        {
            var raw = cue.Given;
            var room = Scratch.Take<sayso_field>(fields.Length);
            nuint count;
            fixed (sayso_field* first = room)
            {
                int total = CheckList(sayso_cue_payload(Raw, &raw, first, (nuint)room.Length, &count), count);
                return Keeping(Scratch.Convert(room, total, fields, static it => new(it)));
            }
        }

        /// <summary>Lists who heard the last cue polled start, if <see cref="RuntimeConfig.Listeners"/> gives them room.</summary>
        public int GetListeners(in Cue cue, Span<Listener> listeners)
        {
            var raw = cue.Given;
            var room = Scratch.Take<sayso_listener>(listeners.Length);
            nuint count;
            fixed (sayso_listener* first = room)
            {
                int total = CheckList(sayso_cue_listeners(Raw, &raw, first, (nuint)room.Length, &count), count);
                return Keeping(Scratch.Convert(room, total, listeners, static it => new(it)));
            }
        }

        /// <summary>Gives a line's id as written, or null if it is not mounted.</summary>
        public string? GetLineName(ulong lineId)
        {
            var info = new sayso_line_info { size = (nuint)sizeof(sayso_line_info) };
            return Check(sayso_line_describe(Raw, lineId, &info)) ? Keeping(Utf8.Name(info.name)) : null;
        }

        /// <summary>Gives the name of the rule with an id, or null if it is not mounted.</summary>
        public string? GetRuleName(ulong ruleId)
        {
            ulong rule;
            return Check(sayso_rule_find(Raw, ruleId, &rule)) ? GetName(new Rule(rule)) : null;
        }

        private Span<byte> Text(sayso_cue cue)
        {
            for (var text = Scratch.Text(); ;)
            {
                nuint count;
                fixed (byte* first = text)
                {
                    if (Scratch.Fits(Kept(sayso_cue_text(Raw, &cue, first, (nuint)text.Length, &count)), count, ref text))
                    {
                        return text;
                    }
                }
            }
        }

        private bool Field(sayso_cue cue, string name, out sayso_field field)
        {
            field = default;
            fixed (sayso_field* found = &field)
            fixed (byte* text = Utf8.Encode(name, nameof(name), stackalloc byte[Utf8.Room]))
            {
                return Check(sayso_cue_field(Raw, &cue, text, found));
            }
        }
    }
}
