// examples/party in C#. Run it in a folder that has that example's databases and French packs.
//
// A party walks through three regions and back to the first. In the quarry the game is saved in
// mid-line, and carried on in a new runtime. In the harbour the player turns to French.
using System;
using System.IO;
using Party;

// UTF-8 in a file or a pipe, whatever the code page.
using var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
Console.SetOut(Console.IsOutputRedirected ? output : Console.Out);
Engine.InstallHooks();
using (var game = new Game())
{
    game.Approach("marsh");
    game.CrossBorder();
    game.Approach("quarry");
    game.RunFor(5);
    game.FindCoin(Member.Odo);
    game.RunFor(5);

    game.SetStamina(Member.Bram, 0.3f);
    game.CrossBorder();
    game.Approach("harbour");
    game.RunFor(1);
    game.Save("party.save");
    game.Load("party.save");
    game.RunFor(6);
    game.FindCoin(Member.Ilse);
    game.RunFor(8);

    game.CrossBorder();
    game.Approach("marsh");
    game.RunFor(1);
    game.SetSubtitles("fr-CA");
    game.RunFor(7);

    game.SetVoices("fr");
    game.CrossBorder();
    game.RunFor(5);
    game.FindCoin(Member.Ilse);
    game.RunFor(8);
}
Console.WriteLine($"-- sayso still holds {Engine.BytesHeld} bytes");
