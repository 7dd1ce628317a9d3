/* Which communication operators of different ranks are one event, a "meeting".
 *
 * A collective has the same group and name on every member. A send and its receive do not: they are the nth transfer
 * from one member of the group to another, on each side. */
#pragma once

#include "recipes/group_roles.h"

/* Optional. A round that calls meetings_name lists it, and GROUP_ROLES. */
extern const struct need MEETING_TASKS;

/* What meetings_name reads of COMMUNICATION_OP. */
#define MEETING_COLUMNS "OpName=opName:text, GroupName=groupName:text?, startNs, endNs, opId?"

/* BATCH is a batchSendRecv, whose partners differ from member to member. */
enum operator_kind { OPERATOR_COLLECTIVE, OPERATOR_SEND, OPERATOR_RECEIVE, OPERATOR_BATCH };
enum operator_kind operator_kind_of(const struct text *name);

/* Adds the operator's `kind`, and `meeting`, a text that with `GroupName` is equal on the ranks that met; null where
 * the partner is unknown. `operators` has a group's sends and receives of the whole capture, or none of them. */
bool meetings_name(struct mapper *mapper, struct table *operators);
