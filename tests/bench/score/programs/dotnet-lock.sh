#!/usr/bin/env bash
# Planted: a thread of .NET holds a lock across a Thread.Sleep of HOLD_MS, in HOLDER_METHOD.
# Victim: the thread VICTIM_THREAD, which takes the lock in VICTIM_METHOD.
# A right answer leads from the victim to the thread HOLDER_THREAD sleeping. The runtime ships without the symbols that tell a lock.
# Healthy: the sleep is outside the lock.
# Right: link(who="$VICTIM_THREAD") and last(who="$HOLDER_THREAD", wait="timer")
# Named: link(inside="$VICTIM_METHOD") and last(inside="$HOLDER_METHOD")
HOLD_MS=100
HOLDER_THREAD=refresher
HOLDER_METHOD=RefreshCache
VICTIM_THREAD=request
VICTIM_METHOD=HandleRequest
REQUESTS=100

# shellcheck source=tests/bench/score/programs/common.bash
source "$(dirname "$0")/common.bash"
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_CLI_HOME=$DIR
need dotnet

cat >Shop.cs <<EOF
using System.Threading;
class Shop {
    static readonly object gate = new object();
    static void $HOLDER_METHOD() { lock (gate) { $(pick "Thread.Sleep($HOLD_MS);" "") } Thread.Sleep($(pick 10 $HOLD_MS)); }
    static void $VICTIM_METHOD() { lock (gate) { } Thread.Sleep(2); }
    static void Main() {
        new Thread(() => { for (;;) $HOLDER_METHOD(); }) { Name = "$HOLDER_THREAD", IsBackground = true }.Start();
        new Thread(() => { for (int i = 0; i < $REQUESTS; i++) $VICTIM_METHOD(); }) { Name = "$VICTIM_THREAD" }.Start();
    }
}
EOF
# The compiler alone, since "dotnet build" may ask a server for packages.
read -r sdk sdks < <(dotnet --list-sdks | tr -d '[]' | tail -1)
read -r name version runtimes < <(dotnet --list-runtimes | tr -d '[]' | grep NETCore | tail -1)
dotnet "$sdks/$sdk/Roslyn/bincore/csc.dll" -nologo -r:"$runtimes/$version/System.Private.CoreLib.dll" Shop.cs -out:Shop.dll
echo "{\"runtimeOptions\": {\"framework\": {\"name\": \"$name\", \"version\": \"$version\"}}}" >Shop.runtimeconfig.json
record -- dotnet Shop.dll
