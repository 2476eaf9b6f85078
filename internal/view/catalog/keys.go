package catalog

import "strconv"

// idBase is the base in which keys and tokens spell ids. It keeps keys short, as there are two for every user.
const idBase = 36

// userPrefix starts the keys of a user. The braces put them in one cluster slot.
func userPrefix(userID uint64) string { return "pt:{u" + strconv.FormatUint(userID, idBase) + "}" }

// accountKey is a string that holds a user with their tokens and channels. See account.
func accountKey(userID uint64) string { return userPrefix(userID) }

// listKey is a sorted set that lists a user's watches. See byID.
func listKey(userID uint64) string { return userPrefix(userID) + ":w" }

// claimKey reserves a user's name while the user is being added.
func claimKey(userID uint64) string { return userPrefix(userID) + ":claim" }

// partMarkerKey marks a part of an account as deleted.
func partMarkerKey(userID uint64, part string) string { return userPrefix(userID) + ":gone:" + part }

// subjectPrefix starts the keys of a subject. The braces put them in one cluster slot.
func subjectPrefix(subjectID uint64) string {
	return "pt:{s" + strconv.FormatUint(subjectID, idBase) + "}"
}

// recordsKey is a hash of a subject's watches, by watch id. See encodeWatch.
func recordsKey(subjectID uint64) string { return subjectPrefix(subjectID) + ":watches" }

// targetsKey is a sorted set of a subject's active watches, in order of target price. See encodeEntry.
func targetsKey(subjectID uint64) string { return subjectPrefix(subjectID) + ":targets" }

// searchesKey is a hash that counts a route's active watches by currency, if they name one, and dates.
func searchesKey(routeID uint64) string { return subjectPrefix(routeID) + ":wanted" }

// itemKey is a string that holds the item of a subject's watches. See encodeItem.
func itemKey(subjectID uint64) string { return subjectPrefix(subjectID) + ":item" }

// watchMarkerKey marks a watch as deleted.
func watchMarkerKey(ref Ref) string {
	return subjectPrefix(ref.SubjectID) + ":gone:" + strconv.FormatUint(ref.WatchID, idBase)
}
