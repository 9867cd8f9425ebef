// A world of 100,000 characters in 200 districts. Four players travel between them, so 2,000 are
// present at a time. The server chooses the lines, and each player's client is told of them.
#include "engine.hpp"
#include "names.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <deque>
#include <future>
#include <set>
#include <unordered_map>
#include <vector>

namespace {

using engine::check;
using engine::get;
using namespace sayso::typed;

constexpr uint32_t district_count = 200, residents = 500, player_count = 4, side = 300;
constexpr uint64_t first_player_id = 1'000'000;
constexpr int frames_a_second = 30;
constexpr sayso_time frame_time = SAYSO_SECOND / frames_a_second;

struct Databases {
    sayso::Database town = engine::open_database("town"), docks = engine::open_database("docks");
};

// Which lines are playing. An engine would start and stop sounds here.
struct Audio {
    std::set<sayso_ticket> playing;

    void play(const sayso_cue &cue) {
        if (cue.kind == SAYSO_CUE_STARTED) {
            playing.insert(cue.ticket);
        } else if (cue.kind == SAYSO_CUE_STOPPED) {
            playing.erase(cue.ticket);
        }
    }
};

// It has the databases, and no speakers or facts.
class Client {
  public:
    explicit Client(const Databases &databases) {
        sayso_config config = sayso::default_config();
        config.speakers = 1;
        config.marks = config.used_lines = config.pending = config.world_memory = 0;
        config.names = config.cues = 64;
        check(runtime_.create(config));
        get(runtime_.mount(databases.town));
        get(runtime_.mount(databases.docks));
    }

    void receive(const char *bytes, size_t length) {
        if (get(runtime_.receive(bytes, length)).differs) {
            std::puts("This client's rules are not the server's.");
        }
        check(runtime_.poll_all([&](const sayso_cue &cue) { audio.play(cue); }));
    }

    Audio audio;

  private:
    Runtime runtime_;
};

struct Character {
    uint64_t id;
    Speaker speaker;
    std::array<float, 3> position;
};

struct Player {
    Character self;
    uint32_t district;
    // Those of its district, and while it travels of the one that it has left.
    std::deque<Character> neighbours;
    uint32_t arrived;
};

struct Tally {
    size_t lines = 0, denied = 0, stolen = 0, most_at_once = 0, preloaded = 0;
    size_t streamed_out = 0, came_back = 0, regulars = 0, dock_lines = 0, dock_lines_elsewhere = 0;
};

class Server {
  public:
    static sayso_config config() {
        sayso_config config = sayso::default_config();
        config.seed = 7;
        config.earshot = 15;
        config.speakers = player_count * (residents + 1) + 1;
        config.speaker_facts = config.speaker_memory = config.pending_facts = 4;
        config.world_facts = config.world_memory = config.used_lines = 64;
        config.marks = 1024;
        return config;
    }

    explicit Server(const Databases &databases) {
        check(runtime_.create(config()));
        get(runtime_.mount(databases.town));
        for (uint32_t district = 0; district < district_count; ++district) {
            places_.push_back(get(runtime_.word(("district" + std::to_string(district)).c_str())));
        }
        check(runtime_.set_place(get(runtime_.mount(databases.docks)), places_[docks]));
        idle_ = get(runtime_.concept_id(concepts::Idle));
        see_player_ = get(runtime_.concept_id(concepts::SeePlayer));
        thief_ = get(runtime_.concept_id(concepts::Thief));
        tired_ = get(runtime_.key(keys::tired));
        subject_ = get(runtime_.key("subject"));

        // Only those near enough to hear are offered, so this could be a ray cast.
        auto host = sayso::make<sayso_host>();
        host.in_earshot_nearby = [](void *, const sayso_pair *pair) {
            return (pair->speaker_id + pair->listener_id) % 7 == 0 ? SAYSO_NO : SAYSO_YES;
        };
        check(sayso_runtime_set_host(runtime_, &host));

        for (uint32_t nth = 0; nth < player_count; ++nth) {
            const Speaker speaker = get(runtime_.add_speaker(first_player_id + nth, get(runtime_.word(words::player))));
            players_.push_back({{first_player_id + nth, speaker, {side / 2.0F, side / 2.0F, 0}}, 0, {}, 0});
            travel(players_.back(), nth * district_count / player_count);
            while (players_.back().arrived < residents) {
                bring_in(players_.back());
            }
        }
        check(sayso_recording_start_latest(runtime_, crash_log_size, &crash_log_));
    }

    // Each goes up the road or, every other time, back to where it was.
    void travel(int trip) {
        for (Player &player : players_) {
            travel(player, trip % 2 == 0 ? player.district + 1 + static_cast<uint32_t>(trip) : player.district - static_cast<uint32_t>(trip));
        }
    }

    // A few at a time, so that no frame takes long.
    void stream() {
        for (Player &player : players_) {
            for (int count = 0; count < 10 && player.arrived < residents; ++count) {
                send_away(player);
                bring_in(player);
            }
        }
    }

    void frame(std::deque<Client> &clients) {
        for (Player &player : players_) {
            walk(player.self, 2);
            for (Character &character : player.neighbours) {
                act(character, player.self);
            }
        }
        check(runtime_.advance(frame_time));
        check(runtime_.poll_all([&](const sayso_cue &cue) {
            audio.play(cue);
            count(cue);
            const size_t length = get(runtime_.message_of_cue(Speaker{}, message_.data(), message_.size()));
            for (Client &client : clients) {
                client.receive(message_.data(), length);
            }
        }));
        tally.most_at_once = std::max(tally.most_at_once, audio.playing.size());
    }

    void welcome(Client &client) {
        client.receive(message_.data(), get(runtime_.message_of_lines_in_progress(Speaker{}, message_.data(), message_.size())));
    }

    // The game waits for a copy, and another thread does the rest.
    std::future<std::string> autosave() {
        sayso::Snapshot snapshot;
        check(runtime_.snapshot(SAYSO_SAVE_NO_FACTS, snapshot));
        return std::async(std::launch::async, [snapshot = std::move(snapshot)] {
            sayso::Buffer save;
            check(sayso_snapshot_encode(snapshot, save.out()));
            return std::string(save.data(), save.size());
        });
    }

    // A crash handler may do this, since it makes no call on sayso.
    void write_crash_log(const char *path) const {
        if (std::FILE *file = std::fopen(path, "wb")) {
            std::fwrite(crash_log_, 1, crash_log_size, file);
            std::fclose(file);
        }
    }

    Runtime &runtime() { return runtime_; }

    Audio audio;
    Tally tally;

  private:
    static constexpr uint32_t docks = 1, crash_log_size = 4 << 20;

    void travel(Player &player, uint32_t district) {
        player.district = district;
        player.arrived = 0;
        check(runtime_.set_place(player.self.speaker, places_[district]));
    }

    void send_away(Player &player) {
        const Character &character = player.neighbours.front();
        sayso::Buffer save;
        check(runtime_.save_speaker(character.speaker, SAYSO_SAVE_NO_FACTS, save));
        check(runtime_.remove_speaker(character.speaker));
        away_[character.id].assign(save.data(), save.size());
        player.neighbours.pop_front();
        ++tally.streamed_out;
    }

    void bring_in(Player &player) {
        const uint64_t id = uint64_t{player.district} * residents + player.arrived++;
        const auto home = [&](uint64_t step) { return static_cast<float>(id * step % side); };
        Character character{id, {}, {home(7), home(id % 89), 0}};
        if (const auto saved = away_.find(id); saved != away_.end()) {
            character.speaker = get(runtime_.load_speaker(saved->second));
            away_.erase(saved);
            ++tally.came_back;
        } else {
            character.speaker = get(runtime_.add_speaker(id, get(runtime_.word(id % 5 == 0 ? words::guard : words::townsman))));
            check(runtime_.set_place(character.speaker, places_[player.district]));
        }
        walk(character, 0);
        player.neighbours.push_back(character);
    }

    void walk(Character &character, uint32_t reach) {
        for (size_t axis = 0; axis < 2; ++axis) {
            const float step = static_cast<float>(dice_.below(2 * reach + 1)) - static_cast<float>(reach);
            character.position[axis] += step / 4;
        }
        check(runtime_.set_position(character.speaker, character.position.data()));
    }

    void act(Character &character, const Character &player) {
        walk(character, 1);
        const float tiredness = static_cast<float>(dice_.below(100)) / 100;
        check(runtime_.set_facts(character.speaker, {fact(tired_, tiredness)}));
        const float x = character.position[0] - player.position[0], y = character.position[1] - player.position[1];
        const uint32_t roll = dice_.below(30'000);
        if (x * x + y * y < 100 && roll < 600) {
            say(character, see_player_, {fact(subject_, player.speaker)});
        } else if (roll < 100) {
            say(character, roll < 1 ? thief_ : idle_, {});
        }
    }

    void say(const Character &character, Concept about, sayso::Span<sayso_fact> facts) {
        tally.denied += get(runtime_.raise(character.speaker, about, facts)).kind == SAYSO_OUTCOME_DROPPED;
    }

    void count(const sayso_cue &cue) {
        tally.stolen += cue.stop_reason == SAYSO_STOP_VOICE_STOLEN;
        if (cue.kind != SAYSO_CUE_STARTED) {
            return;
        }
        ++tally.lines;
        tally.regulars += std::string_view(cue.rule_name) == "Regular";
        if (std::string_view(cue.line_name) == "docks_01") {
            ++(cue.speaker_id / residents == docks ? tally.dock_lines : tally.dock_lines_elsewhere);
        }
        // An engine would start to fetch these lines' audio. One that is over already has none to come.
        const Result<sayso_cue> current = runtime_.current_line(Speaker{cue.speaker});
        if (current && current.value.ticket == cue.ticket) {
            std::array<uint64_t, 16> replies{};
            tally.preloaded += get(runtime_.find_lines_after(Ticket{cue.ticket}, replies.data(), replies.size()));
        }
    }

    Runtime runtime_;
    std::vector<Word> places_;
    Concept idle_, see_player_, thief_;
    Key tired_, subject_;
    std::vector<Player> players_;
    std::unordered_map<uint64_t, std::string> away_;
    std::array<char, 1024> message_{};
    const void *crash_log_ = nullptr;
    engine::Dice dice_;
};

const char *yes(bool is_so) { return is_so ? "yes" : "no"; }

} // namespace

int main() {
    engine::install_hooks();
    const Databases databases;
    const sayso_config config = Server::config();
    const std::array<const sayso_database *, 2> mounted{databases.town, databases.docks};
    uint64_t needed = 0;
    check(sayso_config_bytes(&config, mounted.data(), mounted.size(), &needed));
    std::printf("The server's config fits a budget of %zu MB: %s\n", engine::budget >> 20, yes(needed < engine::budget));

    Server server(databases);
    std::deque<Client> clients;
    for (uint32_t nth = 0; nth < player_count; ++nth) {
        clients.emplace_back(databases);
    }
    std::future<std::string> autosave;
    bool are_in_step = true;
    for (int frame = 1; frame <= 40 * frames_a_second; ++frame) {
        if (frame % (8 * frames_a_second) == 0) {
            server.travel(frame / (8 * frames_a_second) - 1);
        }
        server.stream();
        server.frame(clients);
        if (frame == 20 * frames_a_second) {
            server.welcome(clients.emplace_back(databases));
            std::printf("A fifth client joins late, with %zu lines in progress.\n", clients.back().audio.playing.size());
        }
        if (frame == 30 * frames_a_second) {
            autosave = server.autosave();
        }
        for (const Client &client : clients) {
            are_in_step = are_in_step && client.audio.playing == server.audio.playing;
        }
    }

    const Tally &tally = server.tally;
    std::printf("%u speakers were present at most. %zu were streamed out, and %zu came back.\n",
                get(server.runtime().usage(SAYSO_CAPACITY_SPEAKERS)).peak, tally.streamed_out, tally.came_back);
    std::printf("%zu lines played, %zu at once at most. %zu were denied a voice, and %zu lost theirs.\n",
                tally.lines, tally.most_at_once, tally.denied, tally.stolen);
    std::printf("%zu greeted a player whom they had met. %zu replies were preloaded.\n", tally.regulars, tally.preloaded);
    std::printf("The docks' line was said %zu times there, and %zu elsewhere.\n", tally.dock_lines, tally.dock_lines_elsewhere);
    std::printf("Every client played what the server did, in every frame: %s\n", yes(are_in_step));
    std::printf("The profiler saw zones: %s\n", yes(engine::zones() > 0));

    server.write_crash_log("crash.saylog");
    check(sayso_recording_stop(server.runtime()));
    check(server.runtime().load(autosave.get()));
    const sayso_time now = get(server.runtime().now());
    std::printf("The autosave goes back to %.0f s.\n", static_cast<double>(now) / SAYSO_SECOND);
    return are_in_step ? 0 : 1;
}
