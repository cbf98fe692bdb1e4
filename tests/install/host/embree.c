/* A program for Embree, with the one declaration that it would take from Embree's headers. */
const char *rtcGetErrorString(int code);

int main(void) { return *rtcGetErrorString(0) != 'N'; }
