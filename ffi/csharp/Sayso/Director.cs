#nullable enable
using System;
using Sayso.Interop;
using static Sayso.Interop.Native;

namespace Sayso
{
    /// <summary>Something that the director asks the game to spawn, or to despawn.</summary>
    public readonly struct SpawnRequest
    {
#pragma warning disable CS0649 // sayso writes it in place.
        private readonly sayso_spawn raw;
#pragma warning restore CS0649

        /// <summary>The part they play.</summary>
        public SpawnRole Role => (SpawnRole)raw.role;

        /// <summary>The designer's name for them.</summary>
        public Word Kind => new(raw.kind);

        /// <summary>The area's id.</summary>
        public uint Area => raw.area;

        /// <summary>How many.</summary>
        public int Count => (int)raw.count;

        /// <summary>Where the area lies.</summary>
        public SpawnSide Side => (SpawnSide)raw.side;

        /// <summary>For a cache, the candidate's number.</summary>
        public uint Spot => raw.spot;

        /// <summary>Whether to remove wanderers that were spawned for this area, instead of adding any.</summary>
        public bool IsDespawn => raw.despawn != 0;
    }

    /// <summary>A runtime's director. It needs <see cref="Story.Sync"/>, and <see cref="Story.Update"/> in each frame.</summary>
    public sealed unsafe class Director
    {
        private readonly SaysoRuntime runtime;

        internal Director(SaysoRuntime runtime) => this.runtime = runtime;

        /// <summary>The phase, as of the last update.</summary>
        public DirectorPhase Phase => (DirectorPhase)Describe().phase;

        /// <summary>The highest intensity in the team, from 0 to 100.</summary>
        public int Intensity => (int)Describe().intensity;

        /// <summary>How far along the level the team has been, from 0 to 100.</summary>
        public int Progress => (int)Describe().progress;

        /// <summary>Starts pacing a level, in place of any before it. The players, by the game's ids, begin at its start.</summary>
        public void Start(DirectorLevel level, ReadOnlySpan<ulong> players, ulong seed)
        {
            _ = level ?? throw new ArgumentNullException(nameof(level));
            fixed (sayso_area* areas = level.Areas.ToArray())
            fixed (sayso_link* links = level.Links.ToArray())
            fixed (sayso_cache* caches = level.Caches.ToArray())
            fixed (ulong* team = players)
            {
                var raw = new sayso_level
                {
                    size = (nuint)sizeof(sayso_level),
                    start = level.Start,
                    exit = level.Exit,
                    areas = areas,
                    area_count = (nuint)level.Areas.Count,
                    links = links,
                    link_count = (nuint)level.Links.Count,
                    caches = caches,
                    cache_count = (nuint)level.Caches.Count,
                };
                runtime.Check(sayso_director_start(runtime.Raw, &raw, team, (nuint)players.Length, seed));
            }
        }

        /// <summary>Stops pacing, and removes the director's facts.</summary>
        public void Stop() => runtime.Check(sayso_director_stop(runtime.Raw));

        /// <summary>Tells it about a player. The area and the amount are read only where the report says so.</summary>
        public void Report(ulong player, PlayerReport report, uint area = 0, float amount = 0) =>
            runtime.Check(sayso_director_report(runtime.Raw, player, (uint)report, area, amount));

        /// <summary>Says that enemies are dead or gone, though no despawn asked for it, by what their spawn said.</summary>
        public void ReportGone(SpawnRole role, Word kind, uint area, int count = 1) =>
            runtime.Check(sayso_director_report_gone(runtime.Raw, (uint)role, kind.Id, area, Unsigned(count, nameof(count))));

        /// <summary>Says which areas the team can see. No enemy appears in them.</summary>
        public void SetInSight(ReadOnlySpan<uint> areas)
        {
            fixed (uint* first = areas)
            {
                runtime.Check(sayso_director_set_in_sight(runtime.Raw, first, (nuint)areas.Length));
            }
        }

        /// <summary>Lists what the last update asks for, in order.</summary>
        public int GetSpawns(Span<SpawnRequest> spawns)
        {
            nuint count;
            fixed (SpawnRequest* first = spawns)
            {
                return runtime.CheckList(sayso_director_spawns(runtime.Raw, (sayso_spawn*)first, (nuint)spawns.Length, &count), count);
            }
        }

        /// <summary>Lists the ids of the areas around the team, nearest first.</summary>
        public int GetActiveAreas(Span<uint> areas)
        {
            nuint count;
            fixed (uint* first = areas)
            {
                return runtime.CheckList(sayso_director_active_areas(runtime.Raw, first, (nuint)areas.Length, &count), count);
            }
        }

        /// <summary>Gives one player's intensity, or null if the team has no such player.</summary>
        public int? GetPlayerIntensity(ulong player)
        {
            uint intensity;
            return runtime.Check(sayso_director_intensity(runtime.Raw, player, &intensity)) ? (int)intensity : null;
        }

        /// <summary>Gives how far an area is from the start, on foot.</summary>
        public float GetFlow(uint area)
        {
            float flow;
            runtime.Check(sayso_director_flow(runtime.Raw, area, &flow));
            return flow;
        }

        private sayso_director_info Describe()
        {
            var info = new sayso_director_info { size = (nuint)sizeof(sayso_director_info) };
            runtime.Check(sayso_director_describe(runtime.Raw, &info));
            return info;
        }
    }
}
