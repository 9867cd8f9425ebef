#nullable enable
using System.Collections.Generic;
using Sayso.Interop;

namespace Sayso
{
    /// <summary>The ground that a team crosses. Every area must be linked to the start, directly or not.</summary>
    public sealed class DirectorLevel
    {
        /// <summary>A level that runs between the areas with these ids, which are yet to be added.</summary>
        public DirectorLevel(uint start, uint exit) => (Start, Exit) = (start, exit);

        internal uint Start { get; }

        internal uint Exit { get; }

        internal List<sayso_area> Areas { get; } = new();

        internal List<sayso_link> Links { get; } = new();

        internal List<sayso_cache> Caches { get; } = new();

        /// <summary>Adds an area. Height matters only to specials that come from above, and nothing is spawned in a safe one.</summary>
        public void AddArea(uint id, float height = 0, bool isSafe = false) =>
            Areas.Add(new sayso_area { id = id, height = height, is_safe = Native.Flag(isSafe) });

        /// <summary>Adds a way between two areas, in either direction, and its length on foot.</summary>
        public void AddLink(uint from, uint to, float length) => Links.Add(new sayso_link { from = from, to = to, length = length });

        /// <summary>Adds a candidate for a cache, with the game's number for its spot.</summary>
        public void AddCache(uint spot, uint area, Word kind) => Caches.Add(new sayso_cache { spot = spot, area = area, kind = kind.Id });
    }
}
