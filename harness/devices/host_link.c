#include "harness/devices/host_link.h"

#include <string.h>

// Whole sectors cross, and an atomic's cross both ways.
static uint32_t cycles_on_link(const struct host_link *link,
                               const struct isa_host_out_record *request) {
  uint32_t bytes = 0;
  for (size_t sector = 0; sector < HOST_LINE_BYTES / ISA_SECTOR_BYTES; sector++)
    if (request->bytes[sector]) bytes += ISA_SECTOR_BYTES * (request->reads + request->writes);
  return (bytes + link->bytes_a_cycle - 1) / link->bytes_a_cycle;
}

static void take(struct host_link *link, const struct isa_host_out_record *request) {
  host_access_perform(link->memory, request, &link->last);
  if (link->last.is_refused) return;
  if (link->free_from < link->cycle) link->free_from = link->cycle;
  link->free_from += cycles_on_link(link, request);
  struct host_transfer *transfer = &link->transfers[link->newest++ % HOST_LINK_REQUESTS];
  transfer->due = link->free_from + link->latency;
  transfer->sm = request->sm;
  link->transfers_of[request->sm]++;
  link->waiting_sms |= 1U << request->sm;
  transfer->has_reply = request->reads;
  memcpy(transfer->line, link->last.before, sizeof transfer->line);
}

void host_link_step(struct host_link *link, const struct isa_host_out_record *out,
                    struct isa_host_in_record *in) {
  link->cycle++;
  in->replies = false;
  const struct host_transfer *oldest = &link->transfers[link->oldest % HOST_LINK_REQUESTS];
  if (link->oldest != link->newest && oldest->due <= link->cycle &&
      (out->has_room || !oldest->has_reply)) {
    in->replies = oldest->has_reply;
    in->sm = oldest->sm;
    memcpy(in->data, oldest->line, sizeof oldest->line);
    link->oldest++;
    if (--link->transfers_of[oldest->sm] == 0) link->waiting_sms &= ~(1U << oldest->sm);
  }

  in->takes = out->valid && link->newest - link->oldest < HOST_LINK_REQUESTS;
  if (in->takes) take(link, out);
  in->refuses = in->takes && link->last.is_refused;
  in->busy = link->waiting_sms | in->takes << out->sm | in->replies << in->sm;
}
