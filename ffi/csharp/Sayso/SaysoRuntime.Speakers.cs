#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    // Speakers, conversations and scenes.
    public sealed unsafe partial class SaysoRuntime
    {
        /// <summary>Adds a speaker. Saves and logs know it by the game's own lasting id. Its name, <c>who</c>, need not be unique.</summary>
        public Speaker AddSpeaker(ulong id, Word name)
        {
            ulong speaker;
            Check(sayso_speaker_add(Raw, id, name.Id, &speaker));
            return new(speaker);
        }

        /// <inheritdoc cref="AddSpeaker(ulong, Word)"/>
        public Speaker AddSpeaker(ulong id, string name) => AddSpeaker(id, GetWord(name));

        /// <inheritdoc cref="AddSpeaker(ulong, Word)"/>
        public Speaker AddSpeaker(ulong id, WordName name) => AddSpeaker(id, GetWord(name));

        /// <summary>Removes a speaker, with all that it knows, and cuts off its line.</summary>
        public void RemoveSpeaker(Speaker speaker) => Check(sayso_speaker_remove(Raw, speaker.Id));

        /// <summary>Finds the speaker with a lasting id: the way back to a handle after a load.</summary>
        public bool TryFindSpeaker(ulong id, out Speaker speaker)
        {
            ulong found = 0;
            Check(sayso_speaker_find(Raw, id, &found));
            speaker = new(found);
            return !speaker.IsNone;
        }

        /// <summary>Gives the lasting id that a speaker was added with.</summary>
        public ulong GetSpeakerId(Speaker speaker)
        {
            ulong id;
            Check(sayso_speaker_id(Raw, speaker.Id, &id));
            return id;
        }

        /// <summary>Lists every speaker, in the order they were added.</summary>
        public int GetSpeakers(Span<Speaker> speakers)
        {
            nuint count;
            fixed (Speaker* first = speakers)
            {
                return CheckList(sayso_speaker_list(Raw, (ulong*)first, (nuint)speakers.Length, &count), count);
            }
        }

        /// <summary>Parks a speaker, or brings it back. While parked it neither speaks nor hears, and costs nothing.</summary>
        public void SetParked(Speaker speaker, bool parked) => Check(sayso_speaker_set_parked(Raw, speaker.Id, Flag(parked)));

        /// <summary>Says whether a speaker is busy: from the choice of a line until its delay after the end.</summary>
        public bool IsBusy(Speaker speaker)
        {
            byte busy;
            Check(sayso_speaker_is_busy(Raw, speaker.Id, &busy));
            return busy != 0;
        }

        /// <summary>Says where a speaker is.</summary>
        public void SetPosition(Speaker speaker, float x, float y, float z)
        {
            float* xyz = stackalloc float[] { x, y, z };
            Check(sayso_speaker_set_position(Raw, speaker.Id, xyz));
        }

        /// <summary>Puts a speaker within earshot of all in its place, as it starts.</summary>
        public void ClearPosition(Speaker speaker) => Check(sayso_speaker_set_position(Raw, speaker.Id, null));

        /// <summary>Moves a speaker to a place, which rules see as the fact <c>place</c>.</summary>
        public void SetPlace(Speaker speaker, Word place) => Check(sayso_speaker_set_place(Raw, speaker.Id, place.Id));

        /// <summary>Says whether the listener would hear a line of the speaker's now.</summary>
        public bool IsHeard(Speaker speaker, Speaker listener)
        {
            byte heard;
            Check(sayso_speaker_is_heard(Raw, speaker.Id, listener.Id, &heard));
            return heard != 0;
        }

        /// <summary>Sets what the listener calls the speaker; or with no listener, what strangers do.</summary>
        public void SetKnownAs(Speaker speaker, Speaker listener, string name)
        {
            fixed (byte* text = Utf8.Encode(name, nameof(name), stackalloc byte[Utf8.Room]))
            {
                Check(sayso_speaker_set_known_as(Raw, speaker.Id, listener.Id, text));
            }
        }

        /// <summary>Gives what the listener calls the speaker: what it has learnt, or what strangers do, or its name.</summary>
        public string GetKnownAs(Speaker speaker, Speaker listener)
        {
            byte* name = null;
            return Name(sayso_speaker_known_as(Raw, speaker.Id, listener.Id, &name), name);
        }

        /// <summary>Begins a conversation, whose members only each other hear. It ends with the scene, if one is given.</summary>
        public Conversation BeginConversation(Word name, ReadOnlySpan<Speaker> members, Word scene = default)
        {
            ulong conversation;
            fixed (Speaker* first = members)
            {
                Check(sayso_conversation_begin(Raw, name.Id, (ulong*)first, (nuint)members.Length, scene.Id, &conversation));
            }
            return new(conversation);
        }

        /// <summary>Ends a conversation.</summary>
        public void EndConversation(Conversation conversation) => Check(sayso_conversation_end(Raw, conversation.Id));

        /// <summary>Opens a scene. While it is open, the fact <c>scene.NAME</c> is 1.</summary>
        public void OpenScene(Word scene) => Check(sayso_scene_open(Raw, scene.Id));

        /// <summary>Closes a scene, and ends the conversations that it owns.</summary>
        public void CloseScene(Word scene) => Check(sayso_scene_close(Raw, scene.Id));

        /// <summary>Reports that a speaker could react now, so that the stimuli that it holds are raised.</summary>
        public void ReportSafeMoment(Speaker speaker) => Check(sayso_speaker_report_safe_moment(Raw, speaker.Id));

        /// <summary>Gives up the interrupted talks that a speaker began or can hear.</summary>
        public void AbandonTalk(Speaker speaker) => Check(sayso_speaker_abandon_talk(Raw, speaker.Id));
    }
}
