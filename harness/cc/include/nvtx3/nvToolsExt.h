// NVTX marks ranges for NVIDIA's profilers. As when none is attached, these calls do nothing.
#pragma once
#include <stddef.h>
#include <stdint.h>

#define NVTX_VERSION 3
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
#define NVTX_NO_PUSH_POP_TRACKING (-2)

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxDomain *nvtxDomainHandle_t;
typedef struct nvtxString *nvtxStringHandle_t;

typedef enum { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum {
  NVTX_MESSAGE_UNKNOWN,
  NVTX_MESSAGE_TYPE_ASCII,
  NVTX_MESSAGE_TYPE_UNICODE,
  NVTX_MESSAGE_TYPE_REGISTERED
} nvtxMessageType_t;
typedef enum {
  NVTX_PAYLOAD_UNKNOWN,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT64,
  NVTX_PAYLOAD_TYPE_INT64,
  NVTX_PAYLOAD_TYPE_DOUBLE,
  NVTX_PAYLOAD_TYPE_UNSIGNED_INT32,
  NVTX_PAYLOAD_TYPE_INT32,
  NVTX_PAYLOAD_TYPE_FLOAT
} nvtxPayloadType_t;

typedef struct {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union {
    uint64_t ullValue;
    int64_t llValue;
    double dValue;
    uint32_t uiValue;
    int32_t iValue;
    float fValue;
  } payload;
  int32_t messageType;
  union {
    const char *ascii;
    const wchar_t *unicode;
    nvtxStringHandle_t registered;
  } message;
} nvtxEventAttributes_t;

#define __HEDDLE_NVTX(Result, name, result, ...)                                                   \
  static __inline__ Result nvtx##name(__VA_ARGS__) { return result; }
#define __HEDDLE_UNUSED(Type, name) Type name __attribute__((unused))
#define __HEDDLE_NVTX_TEXT __HEDDLE_UNUSED(const char *, text)
#define __HEDDLE_NVTX_EVENT __HEDDLE_UNUSED(const nvtxEventAttributes_t *, event)
#define __HEDDLE_NVTX_DOMAIN __HEDDLE_UNUSED(nvtxDomainHandle_t, domain)

__HEDDLE_NVTX(void, Initialize, , __HEDDLE_UNUSED(const void *, reserved))
__HEDDLE_NVTX(void, MarkA, , __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, MarkEx, , __HEDDLE_NVTX_EVENT)
__HEDDLE_NVTX(int, RangePushA, NVTX_NO_PUSH_POP_TRACKING, __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(int, RangePushEx, NVTX_NO_PUSH_POP_TRACKING, __HEDDLE_NVTX_EVENT)
__HEDDLE_NVTX(int, RangePop, NVTX_NO_PUSH_POP_TRACKING, void)
__HEDDLE_NVTX(nvtxRangeId_t, RangeStartA, 0, __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(nvtxRangeId_t, RangeStartEx, 0, __HEDDLE_NVTX_EVENT)
__HEDDLE_NVTX(void, RangeEnd, , __HEDDLE_UNUSED(nvtxRangeId_t, range))
__HEDDLE_NVTX(void, NameCategoryA, , __HEDDLE_UNUSED(uint32_t, category), __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, NameOsThreadA, , __HEDDLE_UNUSED(uint32_t, thread), __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, NameCudaDeviceA, , __HEDDLE_UNUSED(int, device), __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, NameCudaEventA, , __HEDDLE_UNUSED(const void *, event), __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, NameCudaStreamA, , __HEDDLE_UNUSED(const void *, stream), __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(nvtxDomainHandle_t, DomainCreateA, 0, __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, DomainDestroy, , __HEDDLE_NVTX_DOMAIN)
__HEDDLE_NVTX(nvtxStringHandle_t, DomainRegisterStringA, 0, __HEDDLE_NVTX_DOMAIN,
              __HEDDLE_NVTX_TEXT)
__HEDDLE_NVTX(void, DomainMarkEx, , __HEDDLE_NVTX_DOMAIN, __HEDDLE_NVTX_EVENT)
__HEDDLE_NVTX(int, DomainRangePushEx, NVTX_NO_PUSH_POP_TRACKING, __HEDDLE_NVTX_DOMAIN,
              __HEDDLE_NVTX_EVENT)
__HEDDLE_NVTX(int, DomainRangePop, NVTX_NO_PUSH_POP_TRACKING, __HEDDLE_NVTX_DOMAIN)

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameCategory nvtxNameCategoryA
#define nvtxNameOsThread nvtxNameOsThreadA
#define nvtxNameCudaDevice nvtxNameCudaDeviceA
#define nvtxNameCudaEvent nvtxNameCudaEventA
#define nvtxNameCudaStream nvtxNameCudaStreamA
#define nvtxDomainCreate nvtxDomainCreateA
#define nvtxDomainRegisterString nvtxDomainRegisterStringA
