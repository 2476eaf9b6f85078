package doctor

import (
	"fmt"
	"time"
)

// maxSkew is far more than synchronised clocks differ by, and less than the shortest default wait.
const maxSkew = 30 * time.Second

// judgeClock compares a server's time with this machine's. The server read its clock between asked and answered.
func judgeClock(server, asked, answered time.Time) Finding {
	const advice = "Turn on time synchronisation (NTP) on both machines, as with `timedatectl set-ntp true`."
	ahead := server.Sub(answered)
	behind := asked.Sub(server)
	switch {
	case ahead > maxSkew:
		return fault(fmt.Sprintf("its clock is %s ahead of this machine's", ahead.Round(time.Second)), nil, advice)
	case behind > maxSkew:
		return fault(fmt.Sprintf("its clock is %s behind this machine's", behind.Round(time.Second)), nil, advice)
	default:
		return ok("its clock agrees with this machine's")
	}
}

// judgeStoredTime finds a clock that has stepped back, by data that is dated in the future.
// Comparing clocks cannot show that when the servers run on this machine.
func judgeStoredTime(what string, stored time.Time) Finding {
	ahead := time.Until(stored)
	if ahead <= maxSkew {
		return ok("nothing is dated later than this machine's clock")
	}
	return fault(fmt.Sprintf("%s is dated %s later than this machine's clock", what, ahead.Round(time.Second)), nil,
		"Set the clock and turn on time synchronisation (NTP) wherever pricetide runs. "+
			"If the clocks are right now, one was fast when this was written, and the fault passes with that time.")
}
