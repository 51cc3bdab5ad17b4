// A PJRT plugin that hands StableHLO to XLA's CPU compiler inside JAX, through
// server.py. It checks the XLA path where there is no plugin; it is not for timing.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "pjrt_c_api.h"

struct PJRT_Buffer { int64_t type, rank, dims[8], size; char data[]; };
struct PJRT_LoadedExecutable { int64_t id, outputs; };
struct PJRT_Error { int64_t size; char text[]; };

static FILE *to, *from;
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static char anything; // stands for the client, its device and every event
static PJRT_Device *devices[] = {(void *)&anything};

static void put(int64_t n) { fwrite(&n, sizeof n, 1, to); }
static void read_or_die(void *into, size_t size) { if (size && fread(into, size, 1, from) != 1) abort(); }
static int64_t get(void) { int64_t n; read_or_die(&n, sizeof n); return n; }

// reply sends what was put, and returns the server's error, if it has one.
static PJRT_Error *reply(void) {
  fflush(to);
  int64_t size = get();
  if (!size) return NULL;
  PJRT_Error *error = malloc(sizeof *error + size);
  read_or_die(error->text, error->size = size);
  return error;
}

static PJRT_Error *initialize(PJRT_Plugin_Initialize_Args *a) {
  int down[2], up[2];
  if (pipe(down) || pipe(up)) abort();
  if (!fork()) {
    dup2(down[0], 0), dup2(up[1], 1), close(down[1]), close(up[0]);
    execlp(PYTHON, PYTHON, SERVER, NULL);
    _exit(1);
  }
  close(down[0]), close(up[1]);
  to = fdopen(down[1], "w"), from = fdopen(up[0], "r");
  return NULL;
}

static PJRT_Error *compile(PJRT_Client_Compile_Args *a) {
  pthread_mutex_lock(&turn);
  put(-1), put(a->program->code_size), fwrite(a->program->code, 1, a->program->code_size, to);
  PJRT_Error *error = reply();
  if (!error) read_or_die(a->executable = malloc(sizeof *a->executable), sizeof *a->executable);
  pthread_mutex_unlock(&turn);
  return error;
}

static PJRT_Error *execute(PJRT_LoadedExecutable_Execute_Args *a) {
  pthread_mutex_lock(&turn);
  put(a->executable->id), put(a->num_args);
  for (size_t i = 0; i < a->num_args; i++) fwrite(a->argument_lists[0][i], sizeof(PJRT_Buffer) + a->argument_lists[0][i]->size, 1, to);
  PJRT_Error *error = reply();
  for (int i = 0; !error && i < a->executable->outputs; i++) {
    PJRT_Buffer head;
    read_or_die(&head, sizeof head);
    PJRT_Buffer *b = a->output_lists[0][i] = memcpy(malloc(sizeof head + head.size), &head, sizeof head);
    read_or_die(b->data, b->size);
  }
  pthread_mutex_unlock(&turn);
  return error;
}

static PJRT_Error *from_host(PJRT_Client_BufferFromHostBuffer_Args *a) {
  static const int bytes[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8}; // by PJRT_Buffer_Type
  PJRT_Buffer head = {a->type, a->num_dims, .size = bytes[a->type]};
  for (size_t i = 0; i < a->num_dims; i++) head.size *= head.dims[i] = a->dims[i];
  a->buffer = memcpy(malloc(sizeof head + head.size), &head, sizeof head);
  memcpy(a->buffer->data, a->data, head.size);
  return NULL;
}

// SMALL is every other call that go-xla makes, with what it does.
#define SMALL(X) \
  X(Plugin_Attributes, ) X(Event_Await, ) X(Event_Destroy, ) X(Client_Destroy, ) X(Executable_Destroy, ) X(LoadedExecutable_Destroy, ) \
  X(Client_ProcessIndex, ) X(DeviceDescription_ProcessIndex, ) X(Device_LocalHardwareId, ) X(Executable_GetCompiledMemoryStats, ) \
  X(Client_PlatformVersion, ) X(DeviceDescription_DebugString, ) X(Executable_Name, ) \
  X(Client_PlatformName, a->platform_name = "jax", a->platform_name_size = 3) \
  X(Client_Create, a->client = (void *)&anything) \
  X(Client_Devices, a->devices = devices, a->num_devices = 1) \
  X(Client_AddressableDevices, a->addressable_devices = devices, a->num_addressable_devices = 1) \
  X(Client_DefaultDeviceAssignment, a->default_assignment[0] = 0) \
  X(Device_GetDescription, a->device_description = (void *)&anything) \
  X(Device_IsAddressable, a->is_addressable = true) \
  X(Error_GetCode, a->code = PJRT_Error_Code_INTERNAL) \
  X(LoadedExecutable_GetExecutable, a->executable = (void *)a->loaded_executable) \
  X(Executable_NumOutputs, a->num_outputs = ((PJRT_LoadedExecutable *)a->executable)->outputs) \
  X(Buffer_Destroy, free(a->buffer)) \
  X(Buffer_Device, a->device = devices[0]) \
  X(Buffer_ElementType, a->type = a->buffer->type) \
  X(Buffer_Dimensions, a->dims = a->buffer->dims, a->num_dims = a->buffer->rank) \
  X(Buffer_ToHostBuffer, memcpy(a->dst, a->src->data, a->src->size))

#define DEFINE(name, ...) static PJRT_Error *name(PJRT_##name##_Args *a) { __VA_ARGS__; return NULL; }
#define LIST(name, ...) .PJRT_##name = name,
SMALL(DEFINE)

static void error_destroy(PJRT_Error_Destroy_Args *a) { free(a->error); }
static void error_message(PJRT_Error_Message_Args *a) { a->message = a->error->text, a->message_size = a->error->size; }

const PJRT_Api *GetPjrtApi(void) {
  static const PJRT_Api api = {
    .struct_size = PJRT_Api_STRUCT_SIZE, .pjrt_api_version = {.major_version = PJRT_API_MAJOR, .minor_version = PJRT_API_MINOR},
    .PJRT_Plugin_Initialize = initialize, .PJRT_Client_Compile = compile, .PJRT_LoadedExecutable_Execute = execute,
    .PJRT_Client_BufferFromHostBuffer = from_host, .PJRT_Error_Destroy = error_destroy, .PJRT_Error_Message = error_message,
    SMALL(LIST)
  };
  return &api;
}
