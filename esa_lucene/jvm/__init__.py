"""The only part of the project that knows about the Java virtual machine."""

from esa_lucene.jvm.bridge import JavaObject, start_java
from esa_lucene.jvm.runtime import thread_count

__all__ = ["JavaObject", "start_java", "thread_count"]
